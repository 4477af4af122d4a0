package io.headwater.cosmos.position;

import io.headwater.model.Table;

/**
 * A split's id: {@code shop/orders} for a whole container, {@code shop/orders#7F80-FF} for a range of it. Cosmos DB
 * allows neither separator in a name.
 */
public record CosmosSplitId(Table table, HashRange range) {
    public static CosmosSplitId parse(String id) {
        int slash = id.indexOf('/');
        int hash = id.indexOf('#', slash);
        if (slash < 0) {
            throw new IllegalArgumentException("a Cosmos DB split is named <database>/<container>[#<range>]");
        }
        return new CosmosSplitId(
                new Table(id.substring(0, slash), id.substring(slash + 1, hash < 0 ? id.length() : hash)),
                hash < 0 ? HashRange.ALL : HashRange.parse(id.substring(hash + 1)));
    }

    @Override
    public String toString() {
        return table.database() + "/" + table.name() + (range.equals(HashRange.ALL) ? "" : "#" + range);
    }
}
