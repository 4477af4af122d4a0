package io.headwater.record.config;

import io.headwater.config.HeadwaterConfig;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.PeerLayouts;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a config's layout when it is first asked for, since a layout may itself read the record settings. */
final class DatabaseLayouts {
    private final PeerLayouts database;
    private @Nullable PeerLayout chosen;

    DatabaseLayouts(PeerLayouts database) {
        this.database = database;
    }

    synchronized @Nullable PeerLayout chosen(LayoutName name, HeadwaterConfig settings) {
        if (chosen == null && name != LayoutName.HEADWATER) {
            Function<HeadwaterConfig, PeerLayout> layout = database.layouts().get(name);
            chosen = layout == null ? null : layout.apply(settings);
        }
        return chosen;
    }
}
