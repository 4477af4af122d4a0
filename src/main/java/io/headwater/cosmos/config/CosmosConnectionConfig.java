package io.headwater.cosmos.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings that say how to reach the account and sign in. */
public record CosmosConnectionConfig(HeadwaterConfig settings) {
    public static final String ENDPOINT = "cosmos.endpoint";
    public static final String AUTH = "cosmos.auth";
    public static final String KEY = "cosmos.key";
    public static final String TENANT_ID = "cosmos.tenant.id";
    public static final String CLIENT_ID = "cosmos.client.id";
    public static final String CLIENT_SECRET = "cosmos.client.secret";
    static final String REGIONS = "cosmos.regions";
    static final String MODE = "cosmos.connection";

    public enum Auth {
        KEY,
        SERVICE_PRINCIPAL,
        MANAGED_IDENTITY,
        WORKLOAD_IDENTITY
    }

    enum ConnectionMode {
        GATEWAY,
        DIRECT
    }

    public static void define(ConfigDef definition) {
        new ConfigGroup(definition, "Cosmos DB connection")
                .text(ENDPOINT, ConfigDef.NO_DEFAULT_VALUE, Importance.HIGH, "Endpoint")
                .doc("The account's URI, such as `https://shop.documents.azure.com:443/`.")
                .choice(AUTH, Auth.KEY, Importance.HIGH, "Authentication")
                .doc(
                        "How to sign in: with an account `key`, or through Entra ID as a `service-principal`, a `managed-identity` or a `workload-identity`.")
                .password(KEY, "", Importance.HIGH, "Account key")
                .doc("The key for `cosmos.auth=key`. A read-only key is enough.")
                .text(TENANT_ID, "", Importance.MEDIUM, "Tenant id")
                .doc(
                        "The Entra ID tenant of a service principal. A workload identity takes it from the environment unless it is set.")
                .text(CLIENT_ID, "", Importance.MEDIUM, "Client id")
                .doc(
                        "The application id of a service principal, or the client id of a user-assigned managed identity. A workload identity takes it from the environment unless it is set.")
                .password(CLIENT_SECRET, "", Importance.MEDIUM, "Client secret")
                .doc("The secret of a service principal.")
                .text(REGIONS, "", Importance.LOW, "Preferred regions")
                .doc(
                        "The regions to read from, best first, such as `West Europe, North Europe`. By default the account's primary region.")
                .choice(MODE, ConnectionMode.GATEWAY, Importance.LOW, "Connection mode")
                .doc(
                        "`gateway` uses HTTPS alone. `direct` reads the latest-version feed from the replicas over TCP, which needs more open ports.");
    }

    /** A bare host name is taken for HTTPS. */
    public String endpoint() {
        String endpoint = settings.text(ENDPOINT);
        return endpoint.contains("://") ? endpoint : "https://" + endpoint;
    }

    public String host() {
        return endpoint().replaceFirst(".*://([^:/]*).*", "$1").toLowerCase(Locale.ROOT);
    }

    public Auth auth() {
        return settings.choice(AUTH, Auth.class);
    }

    public String secret(String setting) {
        return settings.secret(setting).strip();
    }

    public List<String> regions() {
        return Globs.parse(settings.text(REGIONS)).items();
    }

    public boolean isDirect() {
        return settings.choice(MODE, ConnectionMode.class) == ConnectionMode.DIRECT;
    }

    public Optional<String> given(String setting) {
        return Optional.of(settings.text(setting)).filter(text -> !text.isEmpty());
    }
}
