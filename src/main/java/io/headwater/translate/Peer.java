package io.headwater.translate;

import io.headwater.connect.HeadwaterConnector;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Another connector, whose config can be translated. Found by {@link java.util.ServiceLoader}. */
public abstract class Peer {
    final String connectorClass;
    final HeadwaterConnector replacement;
    final Function<String, @Nullable String> standIns;

    /**
     * Describes the connector.
     *
     * @param connectorClass the full name of its class
     * @param standIns for one of our settings, a valid value to check with in place of a secret or a placeholder, or null if the setting can be left out
     */
    protected Peer(String connectorClass, HeadwaterConnector replacement, Function<String, @Nullable String> standIns) {
        this.connectorClass = connectorClass;
        this.replacement = replacement;
        this.standIns = standIns;
    }

    /** Takes the settings whose values must be interpreted. Those that only change their name are left. */
    protected abstract void translate(Translation translation);
}
