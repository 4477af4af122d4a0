package io.headwater.benchmark;

import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** What a run has measured: tables of numbers, by row and column, in the order of their arrival. */
final class Figures {
    static final String CPU = "CPU per event, µs";
    static final String ALLOCATED = "Allocated per event, KB";

    private final Map<String, Map<String, Map<String, List<Double>>>> tables = new LinkedHashMap<>();

    void put(String table, String row, String column, double value) {
        tables.computeIfAbsent(table, key -> new LinkedHashMap<>())
                .computeIfAbsent(row, key -> new LinkedHashMap<>())
                .computeIfAbsent(column, key -> new ArrayList<>())
                .add(value);
        LocalTime now = LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.SECONDS);
        System.err.printf("%-8s  %-28s %-30s %-24s %s%n", now, table, row, column, text(value));
    }

    void put(String work, Contender contender, Reading reading) {
        put(CPU, work, contender.label, reading.microsPerEvent());
        put(ALLOCATED, work, contender.label, reading.kilobytesPerEvent());
    }

    Sample get(String table, String row, String column) {
        return new Sample(
                tables.getOrDefault(table, Map.of()).getOrDefault(row, Map.of()).getOrDefault(column, List.of()));
    }

    String markdown() {
        StringBuilder out = new StringBuilder();
        tables.forEach((title, rows) -> {
            List<String> columns = rows.values().stream()
                    .flatMap(row -> row.keySet().stream())
                    .distinct()
                    .toList();
            out.append("| " + title + " | " + String.join(" | ", columns) + " |\n");
            out.append("|---|" + "--:|".repeat(columns.size()) + "\n");
            rows.keySet()
                    .forEach(row -> out.append(columns.stream()
                            .map(column -> get(title, row, column).text())
                            .collect(Collectors.joining(" | ", "| " + row + " | ", " |\n"))));
            out.append("\n");
        });
        return out.toString();
    }

    static String text(double value) {
        return Double.isNaN(value)
                ? ""
                : String.format(Locale.ROOT, value < 3 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
