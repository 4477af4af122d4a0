package io.headwater.runtime.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;

import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import io.headwater.model.value.Json;
import io.headwater.offset.SnapshotState.TableSnapshot;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a comparison's scan of one split's table go on after a restart. The topic does not show which rows a scan has
 * found equal, and they are too many for an offset, so their hashes are appended to a file on the worker.
 *
 * <p>The file is a chain of blocks, each with a checksum of the comparison's mark and all blocks so far. So a file that
 * is torn, has a hole, or is of another comparison counts only as far as it is whole, and the rest is scanned again.
 */
final class ScanCheckpoint {
    /** The progress of a scan that has ended. */
    static final TableSnapshot SCANNED = new TableSnapshot(List.of(), 0, 0);

    private static final Logger LOG = LoggerFactory.getLogger(ScanCheckpoint.class);
    private static final String PREFIX = "headwater-scan-";
    private static final Duration ABANDONED_AFTER = Duration.ofDays(7);
    private static final int ROWS_PER_BLOCK = 2048;
    private static final byte ROWS = 0;
    private static final byte PROGRESS = 1;

    private final Path file;
    private final int mark;
    private long checksum;
    private @Nullable ByteBuffer rows;
    private @Nullable TableSnapshot saved;
    private boolean failed;

    ScanCheckpoint(Path directory, String connector, String split, Table table, int mark) {
        long name = 0;
        for (String part : List.of(connector, split, table.database(), table.name())) {
            name = Hash.add(name, part);
        }
        this.file = directory.resolve(PREFIX + HexFormat.of().toHexDigits(name));
        this.mark = mark;
    }

    /** Hands over the rows that earlier runs found, and returns how far they got. Called first. Blocks. */
    Optional<TableSnapshot> load(LongConsumer found) {
        checksum = mark;
        if (Files.exists(file)) {
            try (FileChannel channel = FileChannel.open(file, WRITE, NOFOLLOW_LINKS);
                    InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
                channel.truncate(readBlocks(new DataInputStream(in), channel.size(), found));
            } catch (IOException e) {
                giveUp(e);
            }
        }
        return Optional.ofNullable(saved);
    }

    void found(long row) {
        if (rows == null) {
            rows = ByteBuffer.allocate(ROWS_PER_BLOCK * Long.BYTES);
        }
        if (!rows.putLong(row).hasRemaining()) {
            flushRows();
        }
    }

    /** Called once Kafka has the repairs of all that was scanned up to here. */
    void save(TableSnapshot progress) {
        if (!progress.equals(saved)) {
            saved = progress;
            flushRows();
            byte[] json = Json.write(progress).getBytes(UTF_8);
            append(PROGRESS, json, json.length);
        }
    }

    void delete() {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** Returns the length of the blocks that are whole. */
    private long readBlocks(DataInputStream in, long size, LongConsumer found) throws IOException {
        int frame = Byte.BYTES + Integer.BYTES + Long.BYTES;
        long whole = 0;
        while (size - whole >= frame) {
            byte kind = in.readByte();
            int length = in.readInt();
            if (length < 0 || length > size - whole - frame) {
                break;
            }
            byte[] content = in.readNBytes(length);
            long next = Hash.add(Hash.add(checksum, kind), content, 0, length);
            if (in.readLong() != next) {
                break;
            }
            checksum = next;
            whole += frame + length;
            if (kind == PROGRESS) {
                saved = Json.MAPPER.readValue(content, TableSnapshot.class);
            } else {
                for (ByteBuffer block = ByteBuffer.wrap(content); block.hasRemaining(); ) {
                    found.accept(block.getLong());
                }
            }
        }
        return whole;
    }

    private void flushRows() {
        if (rows != null) {
            append(ROWS, rows.array(), rows.position());
            rows = null;
        }
    }

    private void append(byte kind, byte[] content, int length) {
        if (failed) {
            return;
        }
        checksum = Hash.add(Hash.add(checksum, kind), content, 0, length);
        ByteBuffer block = ByteBuffer.allocate(Byte.BYTES + Integer.BYTES + length + Long.BYTES)
                .put(kind)
                .putInt(length)
                .put(content, 0, length)
                .putLong(checksum);
        try {
            if (Files.notExists(file)) {
                // A temporary file is readable by its owner alone, and the progress can hold a key.
                Files.move(Files.createTempFile(file.getParent(), PREFIX, null), file);
                deleteAbandoned();
            }
            try (OutputStream out = Files.newOutputStream(file, APPEND, NOFOLLOW_LINKS)) {
                out.write(block.array());
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** A task is not told that its connector is deleted, or moves for good, so its file is left to a later scan. */
    private void deleteAbandoned() {
        long oldest = System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
        File[] files = file.resolveSibling(".").toFile().listFiles((directory, name) -> name.startsWith(PREFIX));
        for (File other : files == null ? new File[0] : files) {
            if (other.lastModified() < oldest) {
                // It may be another user's.
                var unused = other.delete();
            }
        }
    }

    private void giveUp(IOException cause) {
        failed = true;
        LOG.warn("{} cannot be used, so a restart would repeat a comparison's scan: {}", file, cause.toString());
    }
}
