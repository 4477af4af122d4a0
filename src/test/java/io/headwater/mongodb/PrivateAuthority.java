package io.headwater.mongodb;

import io.headwater.rig.Program;
import io.headwater.rig.Requirements;
import io.headwater.rig.Scratch;
import java.nio.file.Path;
import java.util.List;

/** An authority that no JVM trusts, with certificates and keys in the forms that OpenSSL and keytool write. */
final class PrivateAuthority {
    static final String PASSWORD = "hunter2+é";
    static final String STORE_PASSWORD = "hunter2";
    static final String CLIENT = "CN=reader,O=clients";
    static final String RENEWED = "CN=renewed,O=clients";

    /** Each of these files has a client's certificate and its key. */
    static final List<String> PLAIN = List.of("rsa-pkcs8", "rsa-pkcs1", "ec-pkcs8", "ec-sec1", "windows");

    static final List<String> ENCRYPTED =
            List.of("rsa-aes", "rsa-des3", "rsa-sha1", "rsa-traditional", "ec-traditional");

    private static final Path FOLDER = Scratch.folder("authority");

    private static boolean issued;

    private PrivateAuthority() {}

    private static void issue() {
        if (!Program.run("openssl", List.of("bash", "-c", "openssl version || true"))
                .matches("(?s).*OpenSSL [3-9].*")) {
            throw Requirements.unmet("Put OpenSSL 3 or later on PATH.");
        }
        Scratch.write(FOLDER.resolve("password"), PASSWORD);
        Program.run(
                "openssl",
                List.of(
                        "bash",
                        "-euc",
                        """
                cd "$0"
                issue() {
                  openssl req -x509 -new -key $2.key -out $1.crt -days 2 -subj $3 -CA $4.crt -CAkey $4.key -addext $5 ${6:+-addext $6}
                }
                for name in ca middle server ec; do openssl ecparam -name prime256v1 -genkey -out $name.key; done
                openssl genrsa -out rsa.key 2048
                openssl req -x509 -new -key ca.key -out ca.crt -days 2 -subj /CN=authority
                leaf=basicConstraints=CA:FALSE
                issue middle middle /CN=intermediate ca basicConstraints=critical,CA:TRUE
                issue server server /O=servers/CN=localhost ca $leaf subjectAltName=IP:127.0.0.1
                issue rsa rsa /O=clients/CN=reader ca $leaf
                issue ec ec /O=clients/CN=reader middle $leaf
                issue renewed rsa /O=clients/CN=renewed ca $leaf
                cat middle.crt >>ec.crt
                cat server.crt server.key >server
                cat renewed.crt rsa.key >renewed
                cat ec.crt rsa.key >mismatched
                form() { { cat ${1%%-*}.crt; openssl "${@:2}" -in ${1%%-*}.key; } >$1; }
                secret="-passout file:password"
                form rsa-pkcs8 pkey
                form rsa-pkcs1 rsa -traditional
                form ec-pkcs8 pkey
                cat ec.key ec.crt >ec-sec1
                form rsa-aes pkcs8 -topk8 -v2 aes-256-cbc $secret
                form rsa-des3 pkcs8 -topk8 -v2 des3 $secret
                form rsa-sha1 pkcs8 -topk8 -v2 aes-128-cbc -v2prf hmacWithSHA1 $secret
                form rsa-traditional rsa -traditional -aes256 $secret
                form ec-traditional ec -des3 $secret
                form rsa-camellia pkcs8 -topk8 -v2 camellia-128-cbc $secret
                awk '{ printf "%s\\r\\n", $0 }' rsa-pkcs1 >windows
                openssl pkcs12 -export -in rsa.crt -inkey rsa.key -out client.p12 -passout pass:$2
                keytool="$1 -J-XX:TieredStopAtLevel=1 -noprompt"
                $keytool -importkeystore -srckeystore client.p12 -srcstorepass $2 -destkeystore client.jks -deststoretype JKS -deststorepass $2
                $keytool -importcert -file ca.crt -keystore trust.p12 -storepass $2
                """,
                        FOLDER.toString(),
                        System.getProperty("java.home") + "/bin/keytool",
                        STORE_PASSWORD));
    }

    static synchronized String file(String name) {
        if (!issued) {
            issue();
            issued = true;
        }
        return FOLDER.resolve(name).toString();
    }
}
