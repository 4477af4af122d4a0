package io.headwater.mongodb.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.ConnectionString;
import com.mongodb.MongoConfigurationException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * A connection string. The Java driver only logs an option that it does not know, or a boolean that it can't read, so
 * a misspelt {@code tls} would connect in plain text. The shell's options for TLS files are taken out here, and any other
 * that the driver would ignore is refused.
 */
public final class MongoUri {
    static final String CA_FILE = "tlsCAFile";
    static final String CERTIFICATE_KEY_FILE = "tlsCertificateKeyFile";
    static final String KEY_PASSWORD = "tlsCertificateKeyFilePassword";

    private static final Set<String> TLS_FILES = names(CA_FILE + " " + CERTIFICATE_KEY_FILE + " " + KEY_PASSWORD);
    private static final Set<String> BOOLEANS = names("""
            tls ssl tlsInsecure tlsAllowInvalidHostnames sslInvalidHostnameAllowed retryWrites retryReads
            directConnection loadBalanced enableOverloadRetargeting safe journal j""");
    private static final Set<String> OTHERS = names("""
            minPoolSize maxPoolSize maxConnecting maxIdleTimeMS maxLifeTimeMS waitQueueTimeoutMS timeoutMS
            socketTimeoutMS connectTimeoutMS serverSelectionTimeoutMS localThresholdMS heartbeatFrequencyMS
            serverMonitoringMode maxAdaptiveRetries proxyHost proxyPort proxyUsername proxyPassword replicaSet appName
            srvMaxHosts srvServiceName srvAllowedHostsSuffix uuidRepresentation compressors zlibCompressionLevel
            readConcernLevel readPreference readPreferenceTags maxStalenessSeconds w wTimeoutMS wTimeout
            authMechanism authSource authMechanismProperties gssapiServiceName""");
    private static final Set<String> SECRETS = names(KEY_PASSWORD + " proxyPassword authMechanismProperties");

    private static final String FORM =
            "Write it as mongodb://user:password@host:27017/?replicaSet=rs0 or mongodb+srv://...,"
                    + " with valid options, and percent-encode any of : / ? # [ ] @ % & ; in the user and in passwords.";

    private final String forDriver;
    private final Map<String, String> options = new HashMap<>();

    /** Throws a {@link ConfigException} that quotes no secret. */
    MongoUri(String text) {
        String[] parts = text.strip().split("\\?", 2);
        String query = parts.length == 1 ? "" : parts[1];
        List<String> kept = new ArrayList<>();
        // What looks like an option's name can be the rest of a password with a ? or an & in it.
        boolean mayBeSecret = query.contains("@");
        int place = 0;
        for (String option : query.split("[&;]", -1)) {
            if (option.isEmpty()) {
                continue;
            }
            place++;
            String[] pair = option.split("=", 2);
            String name = pair[0].toLowerCase(Locale.ROOT);
            if (!isKnown(name)) {
                boolean named = !mayBeSecret && pair.length == 2 && name.matches(" *[\\w.-]{1,64} *");
                throw refusal("MongoDB's Java driver would ignore "
                        + (named ? "the option \"" + pair[0] + "\"" : "option number " + place)
                        + ". Correct or remove it; certificates go into mongodb.tls.*. " + (named ? "" : FORM));
            }
            String value = decoded(pair);
            if (BOOLEANS.contains(name) && !value.strip().matches("(?i)true|false|yes|no|1|0")) {
                throw refusal("The option " + pair[0] + " takes true or false.");
            }
            options.put(name, value);
            mayBeSecret |= SECRETS.contains(name);
            if (!TLS_FILES.contains(name)) {
                kept.add(option);
            }
        }
        forDriver = parts[0] + (kept.isEmpty() ? "" : "?" + String.join("&", kept));
    }

    /** The driver's error messages can quote the password, so they are replaced. */
    static void check(String setting, @Nullable Object value) {
        MongoUri uri = new MongoUri(value instanceof Password text ? text.value() : "");
        try {
            uri.connectionString();
        } catch (MongoConfigurationException e) {
            // DNS did not answer for mongodb+srv. That is an outage: the connection string may be right.
        } catch (RuntimeException e) {
            throw refusal(FORM);
        }
    }

    /** The connection string with this user in place of its own, unless the user is empty. */
    static String withUser(String text, String user, String password) {
        if (user.isEmpty()) {
            return text;
        }
        String credentials =
                URLEncoder.encode(user, UTF_8) + (password.isEmpty() ? "" : ":" + URLEncoder.encode(password, UTF_8));
        return text.replaceFirst("://([^/?]*@)?", "://" + credentials.replace("+", "%20") + "@");
    }

    static boolean isKnown(String lowerCaseName) {
        return BOOLEANS.contains(lowerCaseName) || OTHERS.contains(lowerCaseName) || TLS_FILES.contains(lowerCaseName);
    }

    /** For {@code mongodb+srv}, this asks DNS. */
    public ConnectionString connectionString() {
        return new ConnectionString(forDriver);
    }

    /** Empty if it is not given. */
    String option(String name) {
        return options.getOrDefault(name.toLowerCase(Locale.ROOT), "");
    }

    boolean turnsTlsOff() {
        return (option("tls") + option("ssl")).strip().matches("(?i)(false|no|0).*");
    }

    /** A plus stays a plus, as in MongoDB's shell. */
    private static String decoded(String[] pair) {
        if (pair.length < 2) {
            throw refusal(FORM);
        }
        try {
            return URLDecoder.decode(pair[1].replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw refusal(FORM);
        }
    }

    private static ConfigException refusal(String message) {
        return new ConfigException(MongoConfig.URI, Password.HIDDEN, message.strip());
    }

    private static Set<String> names(String text) {
        return Set.of(text.toLowerCase(Locale.ROOT).split("\\s+"));
    }
}
