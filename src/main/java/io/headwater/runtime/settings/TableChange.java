package io.headwater.runtime.settings;

import io.headwater.model.TopicRepair;
import java.util.Set;

/**
 * What a change of settings means for one table.
 *
 * @param settings those that make the repair necessary
 * @param movesTopic whether its rows now go to another topic than they last did
 */
public record TableChange(TopicRepair repair, Set<String> settings, boolean movesTopic) {
    public static final TableChange NONE = new TableChange(TopicRepair.NONE, Set.of(), false);
}
