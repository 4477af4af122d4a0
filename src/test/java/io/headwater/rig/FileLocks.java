package io.headwater.rig;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Two JVMs run the tests, and each may be the first to need a file that they share. */
final class FileLocks {
    private FileLocks() {}

    interface Work<T> {
        T run() throws IOException;
    }

    /** The lock is the whole JVM's, so the caller keeps its other threads out. */
    static <T> T holding(Path lock, Work<T> work) throws IOException {
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            var unused = channel.lock();
            return work.run();
        }
    }
}
