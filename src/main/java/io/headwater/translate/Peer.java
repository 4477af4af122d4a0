package io.headwater.translate;

import io.headwater.connect.HeadwaterConnector;
import org.jspecify.annotations.Nullable;

/** Another connector, whose config can be translated. Found by {@link java.util.ServiceLoader}. */
public interface Peer {
    /** The full name of its connector's class. */
    String connectorClass();

    HeadwaterConnector replacement();

    /** Takes the settings whose values must be interpreted. Those that only change their name are left. */
    void translate(Translation translation);

    /** A valid value to check with in place of a secret or a placeholder, or null if the setting can be left out. */
    @Nullable
    String standIn(String setting);
}
