package io.headwater.cosmos;

import io.headwater.cosmos.client.Account;
import io.headwater.cosmos.client.Description;
import io.headwater.cosmos.client.Errors;
import io.headwater.engine.config.Globs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the containers that the settings capture. Listing needs a role on the database, so without one they are read by name. */
final class CapturedContainers {
    private static final Pattern LITERAL = Pattern.compile("(?:\\\\.|[^*?\\\\])++");

    private final Account account;
    private final Capture capture;
    private final List<String> included;
    private volatile boolean mayList = true;

    CapturedContainers(Account account, Capture capture) {
        this.account = account;
        this.capture = capture;
        this.included = Globs.parse(capture.settings().text(Capture.INCLUDE)).items();
    }

    List<Description> find() {
        Predicate<String> captured = capture.containers();
        if (mayList) {
            try {
                return account.containers().stream()
                        .filter(found -> captured.test(found.name()))
                        .toList();
            } catch (RuntimeException e) {
                if (!Errors.isOutOfScope(e)
                        || included.isEmpty()
                        || !included.stream().allMatch(LITERAL.asMatchPredicate())) {
                    throw e;
                }
                mayList = false;
            }
        }
        return included.stream()
                .flatMap(glob -> named(glob.replaceAll("\\\\(.)", "$1"), captured).stream())
                .distinct()
                .sorted(Comparator.comparing(Description::name))
                .toList();
    }

    /** {@code shop.orders} is the container "orders" or one with a dot in its name. A role on either will do. */
    private List<Description> named(String entry, Predicate<String> captured) {
        String prefix = capture.database() + ".";
        List<String> names = Stream.of(entry, entry.startsWith(prefix) ? entry.substring(prefix.length()) : entry)
                .distinct()
                .filter(captured)
                .toList();
        List<Description> found = new ArrayList<>();
        int refused = 0;
        for (String name : names) {
            try {
                account.container(name).find().ifPresent(found::add);
            } catch (RuntimeException e) {
                if (!Errors.isOutOfScope(e) || ++refused == names.size()) {
                    throw e;
                }
            }
        }
        return found;
    }
}
