package io.headwater.cosmos.position;

import java.util.List;

/**
 * One of the partitions that a container has now.
 *
 * @param id its partition key range id
 * @param parents the ids of the partitions that it was split or merged from
 */
public record PhysicalPartition(String id, HashRange range, List<String> parents) {}
