package io.headwater.neo4j.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.tls.TlsFile;
import io.headwater.config.tls.TlsFileException;
import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings that say how to reach Neo4j and authenticate. */
public record Neo4jConnectionConfig(HeadwaterConfig settings) {
    public static final String URI_SETTING = "neo4j.uri";
    public static final String USERNAME = "neo4j.username";
    public static final String PASSWORD = "neo4j.password";
    public static final String BEARER_TOKEN = "neo4j.bearer.token";
    public static final String KERBEROS_TICKET = "neo4j.kerberos.ticket";
    public static final String DATABASE = "neo4j.database";
    public static final String CA_FILE = "neo4j.tls.ca.file";

    private static final Pattern ADDRESS = Pattern.compile(
            "(neo4j|bolt)(\\+s|\\+ssc)?(://(?:[a-z0-9][a-z0-9.-]*|\\[[0-9a-f:.]+])(?::\\d{1,5})?)/?(\\?[\\w=&%.-]+)?",
            Pattern.CASE_INSENSITIVE);

    public static void define(ConfigDef definition) {
        ConfigGroup group = new ConfigGroup(definition, "Neo4j")
                .text(URI_SETTING, ConfigDef.NO_DEFAULT_VALUE, Importance.HIGH, "URI")
                .doc(
                        "`neo4j://host:7687` for a cluster, or `bolt://` for one server. `neo4j+s://` and `bolt+s://` use TLS.")
                .text(USERNAME, "neo4j", Importance.HIGH, "User")
                .doc("The user that `neo4j.password` belongs to.")
                .password(PASSWORD, "", Importance.HIGH, "Password")
                .doc("For basic authentication.")
                .text(DATABASE, "", Importance.HIGH, "Databases")
                .doc(
                        "The databases to follow, separated by commas; by default the user's home database. Their tables are `nodes` and `relationships`, unless settings `neo4j.select.<table>` give patterns such as `(:Person)`.")
                .choice(FeedKind.SETTING, FeedKind.CDC, Importance.HIGH, "Change feed")
                .doc(
                        "`cdc` follows change data capture, which needs Enterprise or Aura. `none` works on any edition: it compares each table with its topic every `reconcile.interval`, by default every minute, and needs `kafka.bootstrap.servers`.")
                .password(BEARER_TOKEN, "", Importance.LOW, "Bearer token")
                .doc("A token from the identity provider, in place of a password.")
                .password(KERBEROS_TICKET, "", Importance.LOW, "Kerberos ticket")
                .doc("A service ticket in Base64, in place of a password.");
        TlsFile.defineCaFile(group, CA_FILE);
        BearerTokens.define(group);
    }

    /** No message repeats the URI, in case someone has put a password into it. */
    public List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        Matcher address = ADDRESS.matcher(settings.text(URI_SETTING));
        if (settings.text(URI_SETTING).contains("@")) {
            problems.add(
                    URI_SETTING,
                    "A Neo4j URI holds no credentials. Put them into " + USERNAME + " and " + PASSWORD + ".");
        } else if (!address.matches()) {
            problems.add(
                    URI_SETTING,
                    "Give one address, as in neo4j://host:7687, with no underscore in the host. The schemes are neo4j and "
                            + "bolt, each also with +s for TLS. The database goes into " + DATABASE + ".");
        } else if (address.group(3).matches(".*:\\d+")
                && !isPort(address.group(3).replaceFirst(".*:", ""))) {
            problems.add(URI_SETTING, "A port is from 1 to 65535. Bolt's is usually 7687.");
        } else if (address.group(4) != null && address.group(1).equalsIgnoreCase("bolt")) {
            problems.add(URI_SETTING, "What follows the ? is for routing. Remove it, or use neo4j://.");
        } else if (caFile().exists() && "+ssc".equalsIgnoreCase(address.group(2))) {
            problems.add(CA_FILE, "A +ssc scheme trusts any certificate. Use +s to check it against this file.");
        }
        if (hasCaFile()) {
            TlsFileException.check(new TlsFile(CA_FILE, settings.text(CA_FILE))::certificates, problems);
        }
        BearerTokens.check(settings, problems);
        List<String> secrets = secretsGiven();
        if (secrets.size() > 1) {
            problems.add(secrets.get(1), "Keep only one of " + String.join(" and ", secrets) + ".");
        }
        problems.addIf(
                databases().contains("system"),
                DATABASE,
                "The system database has no change feed. Name one that holds a graph.");
        return problems.list();
    }

    /** In lower case, since Neo4j's database names are case-insensitive. */
    public List<String> databases() {
        return Neo4jConfig.names(settings.text(DATABASE).toLowerCase(Locale.ROOT));
    }

    /** The setting that holds the credential in use. */
    public String secretSetting() {
        return secretsGiven().stream().findFirst().orElse(PASSWORD);
    }

    /** The URI as the driver takes it. It accepts a CA file only with a scheme that has no TLS suffix. */
    public URI address() {
        String uri = ADDRESS.matcher(settings.text(URI_SETTING)).replaceFirst(hasCaFile() ? "$1$3$4" : "$1$2$3$4");
        int schemeEnd = uri.indexOf(':');
        return URI.create(uri.substring(0, schemeEnd).toLowerCase(Locale.ROOT) + uri.substring(schemeEnd));
    }

    public boolean hasCaFile() {
        return !settings.text(CA_FILE).isEmpty();
    }

    private List<String> secretsGiven() {
        return Stream.concat(
                        Stream.of(PASSWORD, BEARER_TOKEN, KERBEROS_TICKET)
                                .filter(setting -> !settings.secret(setting).isEmpty()),
                        Stream.of(BearerTokens.FILE, BearerTokens.URL)
                                .filter(setting -> !settings.text(setting).isEmpty()))
                .toList();
    }

    private static boolean isPort(String digits) {
        int port = Integer.parseInt(digits);
        return port > 0 && port <= 65_535;
    }

    public File caFile() {
        return new File(settings.text(CA_FILE));
    }
}
