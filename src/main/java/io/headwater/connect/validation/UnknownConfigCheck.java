package io.headwater.connect.validation;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.ReconcileConfig;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.optional.ConfigValidation;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Refuses names that look like our settings and are not, since a mistyped {@code fields.exclude} would leak. */
final class UnknownConfigCheck {
    private static final int LONGEST_NAME = 200;

    /** The worker's own settings that have the same first word as ours. */
    private static final Pattern WORKERS = Pattern.compile("key\\.converter.*|topic\\.creation\\..*|topics(\\.regex)?");

    /** How other connectors name their lists of what to send. */
    private static final Pattern FOREIGN_LIST =
            Pattern.compile("(field|column|collection|table|database)s?\\.(in|ex)clude.*|(in|ex)clude(\\..*)?");

    private UnknownConfigCheck() {}

    static List<ConfigProblem> among(Set<String> given, Set<String> known, DatabaseType type) {
        Set<String> families = known.stream().map(UnknownConfigCheck::family).collect(Collectors.toSet());
        ConfigProblems problems = new ConfigProblems();
        for (String name : given) {
            if (known.contains(name)
                    || ReconcileConfig.isKafkaSetting(name)
                    || (type instanceof ConfigValidation own && own.acceptsSetting(name))
                    || WORKERS.matcher(name).matches()
                    || name.length() > LONGEST_NAME) {
                continue;
            }
            Optional<ConfigProblem> peers = PeerSettings.problem(name, type);
            if (peers.isPresent()) {
                problems.add(peers.get());
                continue;
            }
            String clean = name.strip().toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
            if (clean.startsWith(ReconcileConfig.KAFKA_PREFIX)) {
                problems.add(name, KafkaConfigCheck.refusalOf(clean));
                continue;
            }
            String nearest = Collections.min(
                    known,
                    Comparator.<String>comparingInt(real -> distance(clean, real))
                            .thenComparing(Comparator.naturalOrder()));
            if (families.contains(family(clean)) || distance(clean, nearest) <= 2) {
                problems.add(name, "There is no such setting. The nearest is " + nearest + ".");
            } else if (FOREIGN_LIST.matcher(clean).matches()) {
                List<String> ours = known.stream()
                        .filter(real -> real.endsWith("clude"))
                        .sorted()
                        .toList();
                problems.add(
                        name,
                        "There is no such setting, so it would exclude nothing. Use " + String.join(" or ", ours)
                                + ".");
            }
        }
        return problems.list();
    }

    private static String family(String setting) {
        return setting.split("\\.", 2)[0];
    }

    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
