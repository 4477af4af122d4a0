package io.headwater.neo4j.snapshot;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.headwater.model.SourceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Numbers in a mapped temporary file. It has no name, and its room is freed when the buffer is collected. */
final class MappedLongs {
    private MappedLongs() {}

    /** That many zeros. */
    static LongBuffer allocate(int count) {
        try (FileChannel file =
                FileChannel.open(Files.createTempFile("headwater", ".longs"), READ, WRITE, DELETE_ON_CLOSE)) {
            // Written out first, so that a full disk is an exception here and not a fault in the mapping.
            long bytes = (long) count * Long.BYTES;
            for (ByteBuffer zeros = ByteBuffer.allocate(1 << 16); file.position() < bytes; ) {
                file.write(zeros.clear());
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes).asLongBuffer();
        } catch (IOException e) {
            throw SourceException.outage("A node with many relationships needs a temporary"
                    + " file, which can't be written (" + e + "). Make room in the worker's java.io.tmpdir.");
        }
    }
}
