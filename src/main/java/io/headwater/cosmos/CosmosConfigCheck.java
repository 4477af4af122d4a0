package io.headwater.cosmos;

import static io.headwater.cosmos.config.CosmosConnectionConfig.AUTH;
import static io.headwater.cosmos.config.CosmosConnectionConfig.CLIENT_ID;
import static io.headwater.cosmos.config.CosmosConnectionConfig.CLIENT_SECRET;
import static io.headwater.cosmos.config.CosmosConnectionConfig.ENDPOINT;
import static io.headwater.cosmos.config.CosmosConnectionConfig.KEY;
import static io.headwater.cosmos.config.CosmosConnectionConfig.TENANT_ID;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.PastedOffsets;
import io.headwater.config.Start;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.cosmos.config.CosmosConnectionConfig.Auth;
import io.headwater.cosmos.position.CosmosStartPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.model.Operation;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.transaction.TransactionConfig;
import java.util.List;
import java.util.Set;

/** Finds the problems in the settings that show without connecting. No message repeats a possible secret. */
final class CosmosConfigCheck {
    private final HeadwaterConfig settings;
    private final CosmosConnectionConfig connection;
    private final CosmosConfig config;
    private final ConfigProblems problems = new ConfigProblems();

    CosmosConfigCheck(HeadwaterConfig settings) {
        this.settings = settings;
        this.connection = new CosmosConnectionConfig(settings);
        this.config = new CosmosConfig(settings);
    }

    List<ConfigProblem> problems() {
        endpoint();
        credentials();
        start();
        changes();
        if (problems.isEmpty()) {
            new DeletesCheck(config).ofAnyContainer().ifPresent(problems::add);
        }
        return problems.list();
    }

    private void endpoint() {
        problems.addIf(
                !connection.endpoint().matches("(?i)https://[a-z0-9.-]+(:\\d{1,5})?/?"),
                ENDPOINT,
                "Give the account's URI alone, such as https://shop.documents.azure.com:443/. From a connection string,"
                        + " AccountEndpoint belongs here and AccountKey in cosmos.key.");
        problems.addIf(
                !config.database().matches("[^/\\\\?#]+"),
                CosmosConfig.DATABASE,
                "Name one database. A name holds none of / \\ ? #.");
    }

    private void credentials() {
        Auth auth = connection.auth();
        String chosen = AUTH + "=" + EnumValidator.spelling(auth);
        String key = connection.secret(KEY);
        if (auth == Auth.KEY) {
            problems.addIf(
                    key.isEmpty(),
                    KEY,
                    "Give an account key (a read-only one is enough), or set cosmos.auth to sign in through Entra ID.");
            problems.addIf(
                    !key.matches("[A-Za-z0-9+/]*={0,2}") || key.length() % 4 != 0,
                    KEY,
                    "This is not an account key. Copy a whole key from the account's Keys page: it is Base64 text.");
        } else {
            problems.addIf(!key.isEmpty(), KEY, chosen + " uses no key. Remove it, or set cosmos.auth=key.");
        }
        boolean principal = auth == Auth.SERVICE_PRINCIPAL;
        boolean secret = !connection.secret(CLIENT_SECRET).isEmpty();
        problems.addIf(principal && !secret, CLIENT_SECRET, chosen + " needs the client secret.");
        problems.addIf(!principal && secret, CLIENT_SECRET, "Set cosmos.auth=service-principal, or remove the secret.");
        for (String id : List.of(TENANT_ID, CLIENT_ID)) {
            problems.addIf(principal && settings.text(id).isEmpty(), id, chosen + " needs " + id + ".");
            problems.addIf(
                    !settings.text(id).matches("[A-Za-z0-9.-]*"), id, "Give the id alone, as Entra ID shows it.");
        }
    }

    private void start() {
        // The engine reports an empty start.time or start.position.
        if (!settings.problems().isEmpty()) {
            return;
        }
        Start start = settings.start();
        problems.addIf(
                config.feed() == FeedMode.ALL_VERSIONS
                        && (start instanceof Start.Earliest || start instanceof Start.Time),
                HeadwaterConfig.START_FROM,
                "The all-versions feed can't start in the past. Use snapshot, now or position, or cosmos.feed=latest.");
        PastedOffsets.check(
                start,
                text -> problems.addIf(
                        CosmosStartPosition.parse(text).tokens().stream()
                                .anyMatch(token -> token.feed() != config.feed()),
                        HeadwaterConfig.START_POSITION,
                        "This position is from the other change feed. Set cosmos.feed to the one that it was read from."),
                problems);
    }

    private void changes() {
        problems.addIf(
                settings.updates().hasChanges(),
                HeadwaterConfig.UPDATES,
                "Cosmos DB's change feeds give whole items, never what changed in them. Use updates=whole.");
        problems.addIf(
                settings.requiresImages() && config.feed() == FeedMode.LATEST,
                HeadwaterConfig.ON_IMAGE_MISSING,
                "The latest-version feed never has an item's old state. Set cosmos.feed=all-versions, or remove this.");
        Set<Operation> operations = settings.operations();
        problems.addIf(
                config.feed() == FeedMode.LATEST
                        && !operations.contains(Operation.UPDATE)
                        && (operations.contains(Operation.CREATE)
                                || config.deleteMarks().isEmpty()),
                HeadwaterConfig.OPERATIONS,
                "The latest-version feed reports every write as an update, and deletes only through"
                        + " cosmos.delete.when. Add update, or set cosmos.feed=all-versions.");
        boolean latest = config.feed() == FeedMode.LATEST;
        new TransactionConfig(settings)
                .refuseIf(
                        latest,
                        "The latest-version feed leaves out a transaction's deletes, and its items that were"
                                + " written again. Set cosmos.feed=all-versions.",
                        problems);
        new OutboxConfig(settings)
                .refuseIf(
                        latest,
                        "The latest-version feed cannot tell an insert from an update, and leaves out an item"
                                + " that is deleted before it is read. Set cosmos.feed=all-versions.",
                        problems);
    }
}
