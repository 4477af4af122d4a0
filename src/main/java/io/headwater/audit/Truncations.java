package io.headwater.audit;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code op=t} records, each of which ends the earlier records of its table. */
final class Truncations {
    private final Map<List<String>, Integer> numbers = new HashMap<>();
    private final Map<Integer, AuditEntry.RecordLocation> latest = new HashMap<>();

    int numberOf(JsonNode source) {
        return numbers.computeIfAbsent(
                List.of(source.path("db").asText(), source.path("table").asText()), table -> numbers.size());
    }

    void add(int table, AuditEntry.RecordLocation location) {
        latest.merge(table, location, (known, next) -> next.isAfter(known) ? next : known);
    }

    boolean end(AuditEntry record) {
        AuditEntry.RecordLocation truncation = latest.get(record.table());
        return truncation != null && truncation.isAfter(record.location());
    }
}
