package io.headwater.cosmos;

import io.headwater.config.Globs;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.CosmosErrors;
import io.headwater.cosmos.config.CosmosConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the containers that the settings capture. Listing needs a role on the database, so without one they are read by name. */
final class CapturedContainers {
    private static final Pattern LITERAL = Pattern.compile("(?:\\\\.|[^*?\\\\])++");

    private final CosmosConnection account;
    private final CosmosConfig config;
    private final List<String> included;
    private volatile boolean mayList = true;

    CapturedContainers(CosmosConnection account, CosmosConfig config) {
        this.account = account;
        this.config = config;
        this.included =
                Globs.parse(config.settings().text(CosmosConfig.INCLUDE)).items();
    }

    List<ContainerMetadata> find() {
        Predicate<String> captured = config.containers();
        return visible().stream().filter(found -> captured.test(found.name())).toList();
    }

    /** With those that are not captured, if the role may list them. */
    List<ContainerMetadata> visible() {
        if (mayList) {
            try {
                return account.containers();
            } catch (RuntimeException e) {
                if (!CosmosErrors.isOutOfScope(e)
                        || included.isEmpty()
                        || !included.stream().allMatch(LITERAL.asMatchPredicate())) {
                    throw e;
                }
                mayList = false;
            }
        }
        return included.stream()
                .flatMap(glob -> named(glob.replaceAll("\\\\(.)", "$1"), config.containers()).stream())
                .distinct()
                .sorted(Comparator.comparing(ContainerMetadata::name))
                .toList();
    }

    /** {@code shop.orders} is the container "orders" or one with a dot in its name. A role on either will do. */
    private List<ContainerMetadata> named(String entry, Predicate<String> captured) {
        String prefix = config.database() + ".";
        List<String> names = Stream.of(entry, entry.startsWith(prefix) ? entry.substring(prefix.length()) : entry)
                .distinct()
                .filter(captured)
                .toList();
        List<ContainerMetadata> found = new ArrayList<>();
        int refused = 0;
        for (String name : names) {
            try {
                account.container(name).find().ifPresent(found::add);
            } catch (RuntimeException e) {
                if (!CosmosErrors.isOutOfScope(e) || ++refused == names.size()) {
                    throw e;
                }
            }
        }
        return found;
    }
}
