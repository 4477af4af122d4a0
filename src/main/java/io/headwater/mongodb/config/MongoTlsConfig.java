package io.headwater.mongodb.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.tls.PemKey;
import io.headwater.config.tls.TlsFile;
import io.headwater.config.tls.TlsFileException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/** A connector's own authorities and client certificate: from {@code mongodb.tls.*}, or from the shell's URI options. */
public record MongoTlsConfig(HeadwaterConfig settings, MongoUri uri) {
    public static final String CA_FILE = "mongodb.tls.ca.file";
    public static final String CERTIFICATE_FILE = "mongodb.tls.certificate.file";
    private static final String KEY_FILE = "mongodb.tls.key.file";
    private static final String KEY_PASSWORD = "mongodb.tls.key.password";
    private static final String TRUSTSTORE_FILE = "mongodb.tls.truststore.file";
    private static final String TRUSTSTORE_PASSWORD = "mongodb.tls.truststore.password";
    private static final String KEYSTORE_FILE = "mongodb.tls.keystore.file";
    private static final String KEYSTORE_PASSWORD = "mongodb.tls.keystore.password";

    static void define(ConfigDef definition) {
        TlsFile.defineCaFile(new ConfigGroup(definition, "MongoDB TLS"), CA_FILE)
                .text(CERTIFICATE_FILE, "", Importance.LOW, "Client certificate")
                .doc(
                        "A PEM file with the client's certificate, then any intermediate ones, and its private key. It turns TLS on.")
                .text(KEY_FILE, "", Importance.LOW, "Client key")
                .doc("The PEM file of that private key, if it has one of its own.")
                .password(KEY_PASSWORD, "", Importance.LOW, "Client key password")
                .doc("The password of an encrypted key, or of a key store's key if it is not the store's.")
                .text(TRUSTSTORE_FILE, "", Importance.LOW, "Trust store")
                .doc("A PKCS #12 or JKS store, in place of `" + CA_FILE + "`.")
                .password(TRUSTSTORE_PASSWORD, "", Importance.LOW, "Trust store password")
                .doc("That store's password.")
                .text(KEYSTORE_FILE, "", Importance.LOW, "Key store")
                .doc("A PKCS #12 or JKS store, in place of `" + CERTIFICATE_FILE + "`.")
                .password(KEYSTORE_PASSWORD, "", Importance.LOW, "Key store password")
                .doc("That store's password.");
    }

    /** Without any file, TLS is up to the URI, and uses the stores of the worker's JVM. */
    public boolean hasFiles() {
        return Stream.concat(authorities(), clientCertificates()).anyMatch(TlsFile::isGiven)
                || file(KEY_FILE).isGiven();
    }

    public void check(ConfigProblems problems) {
        if (hasFiles() && uri.turnsTlsOff()) {
            problems.add(
                    MongoConfig.URI,
                    "It turns TLS off, but certificates are given. Remove tls=false, or the certificates.");
        } else if (hasFiles()) {
            TlsFileException.check(this::context, problems);
        }
    }

    /** Reads the files as they are now. Throws {@link TlsFileException}. */
    public SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers(), trustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new TlsFileException(
                    MongoConfig.URI, "Java can't set TLS up with the given certificates (" + e + ").");
        }
    }

    private TrustManager @Nullable [] trustManagers() throws GeneralSecurityException, IOException {
        TlsFile file = theOne(authorities());
        if (file == null) {
            return null;
        }
        KeyStore store;
        if (file.setting().equals(TRUSTSTORE_FILE)) {
            store = file.keyStore(settings.secret(TRUSTSTORE_PASSWORD), TRUSTSTORE_PASSWORD);
            if (store.size() == 0) {
                throw file.unusable(
                        "Java finds no trusted certificate in " + file.path() + ". Give " + TRUSTSTORE_PASSWORD
                                + ", and add the authority with keytool -importcert; or use " + CA_FILE + ".");
            }
        } else {
            store = emptyStore();
            for (Certificate authority : file.certificates()) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private KeyManager @Nullable [] keyManagers() throws GeneralSecurityException, IOException {
        TlsFile file = theOne(clientCertificates());
        if (file(KEY_FILE).isGiven() && (file == null || file.setting().equals(KEYSTORE_FILE))) {
            throw file(KEY_FILE).unusable("A key file needs its certificate in " + CERTIFICATE_FILE + ".");
        }
        if (file == null) {
            return null;
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        if (file.setting().equals(KEYSTORE_FILE)) {
            initFromKeyStore(factory, file);
        } else {
            List<Certificate> chain = file.certificates();
            KeyStore store = emptyStore();
            store.setKeyEntry("client", pemKey(file, chain.get(0)), new char[0], chain.toArray(Certificate[]::new));
            factory.init(store, new char[0]);
        }
        return factory.getKeyManagers();
    }

    private PrivateKey pemKey(TlsFile certificateFile, Certificate certificate) {
        TlsFile file = file(KEY_FILE).isGiven() ? file(KEY_FILE) : certificateFile;
        PemKey key = settings.secret(KEY_PASSWORD).isEmpty()
                        && !uri.option(MongoUri.KEY_PASSWORD).isEmpty()
                ? new PemKey(file, uri.option(MongoUri.KEY_PASSWORD), MongoConfig.URI)
                : new PemKey(file, settings.secret(KEY_PASSWORD), KEY_PASSWORD);
        return key.matching(certificate.getPublicKey());
    }

    private void initFromKeyStore(KeyManagerFactory factory, TlsFile file) throws GeneralSecurityException {
        KeyStore store = file.keyStore(settings.secret(KEYSTORE_PASSWORD), KEYSTORE_PASSWORD);
        String keyPassword = settings.secret(KEY_PASSWORD).isEmpty() ? KEYSTORE_PASSWORD : KEY_PASSWORD;
        try {
            factory.init(store, settings.secret(keyPassword).toCharArray());
        } catch (UnrecoverableKeyException e) {
            throw file.wrongPassword(settings.secret(KEYSTORE_PASSWORD).isEmpty() ? KEYSTORE_PASSWORD : KEY_PASSWORD);
        }
        for (String alias : Collections.list(store.aliases())) {
            if (store.getCertificateChain(alias) != null) {
                return;
            }
        }
        throw file.unusable(file.path() + " has no private key with a certificate. A store of authorities goes into "
                + TRUSTSTORE_FILE + ".");
    }

    private Stream<TlsFile> authorities() {
        return Stream.of(inUri(MongoUri.CA_FILE), file(CA_FILE), file(TRUSTSTORE_FILE));
    }

    private Stream<TlsFile> clientCertificates() {
        return Stream.of(inUri(MongoUri.CERTIFICATE_KEY_FILE), file(CERTIFICATE_FILE), file(KEYSTORE_FILE));
    }

    private static @Nullable TlsFile theOne(Stream<TlsFile> alternatives) {
        List<TlsFile> given = alternatives.filter(TlsFile::isGiven).toList();
        if (given.size() > 1) {
            throw given.get(1).unusable(given.get(0).setting() + " names a file for the same purpose. Keep only one.");
        }
        return given.isEmpty() ? null : given.get(0);
    }

    private TlsFile file(String setting) {
        return new TlsFile(setting, settings.text(setting));
    }

    private TlsFile inUri(String option) {
        return new TlsFile(MongoConfig.URI, uri.option(option));
    }

    /** Unlike PKCS #12, JKS takes a chain in any order, and derives no key from its password. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}
