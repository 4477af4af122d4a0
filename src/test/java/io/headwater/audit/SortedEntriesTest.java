package io.headwater.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SortedEntriesTest {
    /** Runs of three entries make two levels of merges. */
    @Test
    void sortsByKeyAndKeepsEachKeysOrder() throws IOException {
        Random random = new Random(1);
        List<AuditEntry> entries = IntStream.range(0, 3500)
                .mapToObj(i -> new AuditEntry(
                        "水" + random.nextInt(500),
                        AuditEntry.EntryKind.RECORD,
                        random.nextLong(),
                        new AuditEntry.RecordLocation(1, i, 2),
                        3,
                        random.nextLong()))
                .toList();
        List<AuditEntry> sorted = new ArrayList<>();

        try (SortedEntries disk = new SortedEntries(400)) {
            entries.subList(0, 3400).forEach(disk::add);
            disk.forEach(entry -> {});
            entries.subList(3400, 3500).forEach(disk::add);
            disk.forEach(sorted::add);
        }

        assertThat(sorted).isEqualTo(entries.stream().sorted(AuditEntry.ORDER).toList());
    }
}
