package io.headwater.check;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.HeadwaterConnector;
import java.util.List;

/** One database's part of the command. Implementations are listed in {@code META-INF/services}. */
public interface ServerCheck {
    /** The connector whose configs this checks. */
    HeadwaterConnector connector();

    /** Connects, and creates a database of this name, which has only lower-case letters, digits and dashes. */
    ScratchDatabase create(HeadwaterConfig settings, String name);

    /**
     * The only place that a check writes to.
     *
     * @param assumptions all that the manual lists, in its words and its order. They are tried one after another
     * @param remove drops the database and disconnects. It runs once, on another thread if the user interrupts the command
     */
    record ScratchDatabase(List<Assumption> assumptions, Runnable remove) {}
}
