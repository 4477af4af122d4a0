package io.headwater.spi.optional;

import io.headwater.config.HeadwaterConfig;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import java.util.Map;
import java.util.function.Function;

/** For a {@code DatabaseType} that can write the records of other connectors, so that their consumers need no change. */
public interface PeerLayouts {
    /** The values of {@code record.layout} that it has beside the default. A layout is made once for each config. */
    Map<LayoutName, Function<HeadwaterConfig, PeerLayout>> layouts();
}
