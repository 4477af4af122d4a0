package io.headwater.config.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A private key in one of the forms that OpenSSL writes: PKCS #8, PKCS #1 or SEC 1, each plain or encrypted. Java itself
 * reads only PKCS #8, and not under the cipher that {@code openssl req} encrypts it with.
 */
public record PemKey(TlsFile file, String password, String passwordSetting) {
    private record KeyCipher(String name, String oid, String algorithm, int keyBytes) {}

    private static final Pattern BLOCK = Pattern.compile("-----BEGIN (RSA |EC |ENCRYPTED |)PRIVATE KEY-----\\s*+"
            + "(?:Proc-Type:.*+\\s*+DEK-Info: *([\\w-]++),(\\p{XDigit}++))?([^-]++)-----END");

    private static final KeyCipher[] CIPHERS = {
        new KeyCipher("AES-128-CBC", "608648016503040102", "AES", 16),
        new KeyCipher("AES-192-CBC", "608648016503040116", "AES", 24),
        new KeyCipher("AES-256-CBC", "60864801650304012a", "AES", 32),
        new KeyCipher("DES-EDE3-CBC", "2a864886f70d0307", "DESede", 24)
    };

    private static final String PBES2 = "2a864886f70d01050d";
    private static final String PBKDF2 = "2a864886f70d01050c";
    private static final Map<String, String> HMACS = Map.of(
            "2a864886f70d0207", "SHA1",
            "2a864886f70d0208", "SHA224",
            "2a864886f70d0209", "SHA256",
            "2a864886f70d020a", "SHA384",
            "2a864886f70d020b", "SHA512");

    /** The file's key, which must be the other half of a certificate's. */
    public PrivateKey matching(PublicKey certified) {
        Matcher block = BLOCK.matcher(file.text());
        if (!block.find()) {
            throw file.unusable(file.path() + " has no PEM private key. Append the key to it, or name the key's file.");
        }
        boolean pkcs8Encrypted = block.group(1).equals("ENCRYPTED ");
        boolean encrypted = pkcs8Encrypted || block.group(2) != null;
        Der key;
        try {
            byte[] bytes = Base64.getMimeDecoder().decode(block.group(4));
            if (encrypted) {
                bytes = pkcs8Encrypted
                        ? decryptPkcs8(Der.parse(bytes))
                        : decryptTraditional(block.group(2), HexFormat.of().parseHex(block.group(3)), bytes);
            }
            key = Der.parse(bytes);
            // Every form begins with its version. One wrong password in 256 gets past the cipher's padding.
            key.part(0).number();
        } catch (TlsFileException e) {
            throw e;
        } catch (GeneralSecurityException | RuntimeException e) {
            throw encrypted
                    ? file.wrongPassword(passwordSetting)
                    : file.unusable("The private key in " + file.path() + " is damaged. Copy the file again.");
        }
        if (!pkcs8Encrypted && !block.group(1).isEmpty()) {
            // PKCS #8 is the traditional form behind the name of its algorithm, which the certificate has too.
            Der algorithm = Der.parse(certified.getEncoded()).part(0);
            key = Der.sequence(new Der(Der.INTEGER, new byte[1]), algorithm, new Der(Der.OCTET_STRING, key.encoded()));
        }
        return paired(key, certified);
    }

    private PrivateKey paired(Der pkcs8, PublicKey certified) {
        String algorithm = certified.getAlgorithm();
        try {
            PrivateKey key =
                    KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8.encoded()));
            Signature signature = Signature.getInstance(
                    Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA").getOrDefault(algorithm, algorithm));
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certified);
            if (signature.verify(signed)) {
                return key;
            }
        } catch (GeneralSecurityException e) {
            // It is a key of another kind or size.
        }
        throw file.unusable("The private key in " + file.path() + " does not belong to the client certificate. Put the"
                + " client's own certificate first, before those of its authorities.");
    }

    /** RFC 8018, PBES2. */
    private byte[] decryptPkcs8(Der info) throws GeneralSecurityException {
        Der scheme = info.part(0);
        if (!scheme.part(0).hex().equals(PBES2)
                || !scheme.part(1).part(0).part(0).hex().equals(PBKDF2)) {
            throw unknownCipher();
        }
        Der derivation = scheme.part(1).part(0).part(1);
        Der encryption = scheme.part(1).part(1);
        KeyCipher cipher = cipher(encryption.part(0).hex());
        Der last = derivation.part(derivation.parts().size() - 1);
        String hmac = last.tag() == Der.SEQUENCE ? HMACS.get(last.part(0).hex()) : "SHA1";
        if (hmac == null) {
            throw unknownCipher();
        }
        PBEKeySpec salted = new PBEKeySpec(
                password.toCharArray(),
                derivation.part(0).content(),
                derivation.part(1).number(),
                8 * cipher.keyBytes);
        byte[] secret = SecretKeyFactory.getInstance("PBKDF2WithHmac" + hmac)
                .generateSecret(salted)
                .getEncoded();
        return decrypt(
                cipher, secret, encryption.part(1).content(), info.part(1).content());
    }

    /** The secret is that of OpenSSL's EVP_BytesToKey: MD5, chained over the password and the start of the IV. */
    private byte[] decryptTraditional(String cipherName, byte[] iv, byte[] data) throws GeneralSecurityException {
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        byte[] secret = new byte[32];
        for (int filled = 0; filled < secret.length; filled += 16) {
            md5.update(secret, 0, filled);
            md5.update(password.getBytes(UTF_8));
            md5.update(iv, 0, 8);
            md5.digest(secret, filled, 16);
        }
        return decrypt(cipher(cipherName), secret, iv, data);
    }

    private static byte[] decrypt(KeyCipher kind, byte[] secret, byte[] iv, byte[] data)
            throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(kind.algorithm + "/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(secret, 0, kind.keyBytes, kind.algorithm),
                new IvParameterSpec(iv));
        return cipher.doFinal(data);
    }

    private KeyCipher cipher(String nameOrOid) {
        return Arrays.stream(CIPHERS)
                .filter(cipher -> cipher.name.equals(nameOrOid) || cipher.oid.equals(nameOrOid))
                .findFirst()
                .orElseThrow(this::unknownCipher);
    }

    private TlsFileException unknownCipher() {
        return file.unusable(
                "The private key in " + file.path() + " is encrypted with an unsupported cipher. Encrypt it"
                        + " again with: openssl pkcs8 -topk8 -v2 aes-256-cbc");
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
