package io.headwater.config.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.config.ConfigGroup;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** A file on the worker, and the setting that names it. Its readers throw {@link TlsFileException}. */
public record TlsFile(String setting, String path) {
    private static final int MOST_BYTES = 4 << 20;
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]++-----END CERTIFICATE-----");

    /** Defines the {@code *.tls.ca.file} of a database. */
    public static ConfigGroup defineCaFile(ConfigGroup group, String setting) {
        return group.text(setting, "", Importance.LOW, "Certificate authority")
                .doc("A PEM file on each worker, with the authorities to trust in place of Java's. It turns TLS on.");
    }

    public boolean isGiven() {
        return !path.isEmpty();
    }

    /** The file's PEM certificates, in order. A key, or other text, may stand between them. */
    public List<Certificate> certificates() {
        List<Certificate> certificates = new ArrayList<>();
        String content = text();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Matcher block = CERTIFICATE.matcher(content); block.find(); ) {
                certificates.add(factory.generateCertificate(bytesOf(block.group())));
            }
            // Without PEM it may still be DER, as a .cer file often is.
            return certificates.isEmpty() ? List.of(factory.generateCertificate(bytesOf(content))) : certificates;
        } catch (CertificateException e) {
            throw unusable(
                    "This worker can read no PEM certificate from " + path + ". Give a file with BEGIN CERTIFICATE.");
        }
    }

    /** A PKCS #12 or JKS store. */
    public KeyStore keyStore(String password, String passwordSetting) {
        try {
            // Java's PKCS12 type reads JKS too.
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(bytesOf(text()), password.isEmpty() ? null : password.toCharArray());
            return store;
        } catch (IOException | GeneralSecurityException e) {
            throw e.getCause() instanceof UnrecoverableKeyException
                    ? wrongPassword(passwordSetting)
                    : unusable(path + " is no PKCS #12 or JKS store. PEM files have settings of their own.");
        }
    }

    public TlsFileException unusable(String message) {
        return new TlsFileException(setting, message);
    }

    public TlsFileException wrongPassword(String passwordSetting) {
        return new TlsFileException(passwordSetting, "The password of " + path + " is missing or wrong.");
    }

    /** One character for each byte. */
    String text() {
        File file = new File(path);
        if (file.isFile() && file.length() <= MOST_BYTES) {
            try (InputStream in = new FileInputStream(file)) {
                return new String(in.readNBytes(MOST_BYTES), ISO_8859_1);
            } catch (IOException e) {
                throw unusable("This worker may not read " + path + ". Let its user read the file.");
            }
        }
        throw unusable("This worker has no file " + path + " of up to 4 MB. Put the file on every worker.");
    }

    private static InputStream bytesOf(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }
}
