package io.headwater.audit;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/** Any number of entries, sorted on disk in runs, so that memory holds one run and a buffer for each file. */
final class SortedEntries implements AutoCloseable {
    private static final int FAN_IN = 32;
    private static final int BYTES_BESIDE_KEY = 128;

    /** @param level how many merges have made it */
    private record Run(Path file, long size, int level) {}

    private final Path folder = Files.createTempDirectory("headwater-audit-");
    private final long runBytes;
    private final List<Run> runs = new ArrayList<>();
    private final List<AuditEntry> held = new ArrayList<>();
    private long heldBytes;

    SortedEntries(long runBytes) throws IOException {
        this.runBytes = runBytes;
        folder.toFile().deleteOnExit();
    }

    void add(AuditEntry entry) {
        held.add(entry);
        heldBytes += 2L * entry.key().length() + BYTES_BESIDE_KEY;
        if (heldBytes >= runBytes) {
            flush();
        }
    }

    /** Hands over all entries by key, and those of one key in the order in which they were added. */
    void forEach(Consumer<AuditEntry> action) {
        flush();
        merge(runs, action);
    }

    private void flush() {
        held.sort(AuditEntry.ORDER);
        runs.add(write(held::forEach, held.size(), 0));
        held.clear();
        heldBytes = 0;
        while (runs.size() >= FAN_IN && runs.get(runs.size() - FAN_IN).level == runs.get(runs.size() - 1).level) {
            List<Run> last = runs.subList(runs.size() - FAN_IN, runs.size());
            Run merged = write(
                    out -> merge(last, out), last.stream().mapToLong(Run::size).sum(), last.get(0).level + 1);
            last.forEach(run -> run.file.toFile().delete());
            last.clear();
            runs.add(merged);
        }
    }

    private Run write(Consumer<Consumer<AuditEntry>> entries, long size, int level) {
        try {
            Path file = Files.createTempFile(folder, "run", "");
            file.toFile().deleteOnExit();
            try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
                entries.accept(entry -> {
                    try {
                        entry.write(out);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
            }
            return new Run(file, size, level);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void merge(List<Run> runs, Consumer<AuditEntry> action) {
        record Head(AuditEntry entry, int run, long left) {}
        Queue<Head> heads = new PriorityQueue<>(
                Comparator.comparing(Head::entry, AuditEntry.ORDER).thenComparingInt(Head::run));
        List<DataInputStream> files = new ArrayList<>();
        try {
            try {
                for (Run run : runs) {
                    DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(run.file)));
                    files.add(in);
                    if (run.size > 0) {
                        heads.add(new Head(AuditEntry.read(in), files.size() - 1, run.size - 1));
                    }
                }
                for (Head head = heads.poll(); head != null; head = heads.poll()) {
                    action.accept(head.entry);
                    if (head.left > 0) {
                        heads.add(new Head(AuditEntry.read(files.get(head.run)), head.run, head.left - 1));
                    }
                }
            } finally {
                for (DataInputStream file : files) {
                    file.close();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        for (Run run : runs) {
            Files.delete(run.file);
        }
        Files.delete(folder);
    }
}
