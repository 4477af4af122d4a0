package io.headwater.translate;

import io.headwater.connect.HeadwaterConnector;
import java.util.Map;

/** Another connector, whose config can be translated. Found by {@link java.util.ServiceLoader}. */
public interface Peer {
    /** The full name of its connector's class. */
    String connectorClass();

    HeadwaterConnector replacement();

    /** Takes the settings whose values must be interpreted. Those that only change their name are left. */
    void translate(Translation translation);

    /** Valid values for the settings that a config needs, and that may be secrets or placeholders. */
    Map<String, String> standIns();
}
