package io.headwater.neo4j.config;

import io.headwater.config.HeadwaterConfig;

/** How the connector learns of changes. */
public enum FeedKind {
    /** From change data capture. */
    CDC,
    /** Only by comparing each table with its topic. */
    NONE;

    public static final String SETTING = "neo4j.feed";

    public static FeedKind of(HeadwaterConfig settings) {
        return settings.choice(SETTING, FeedKind.class);
    }
}
