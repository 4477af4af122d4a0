package io.headwater.cosmos.client;

import com.azure.cosmos.implementation.Undefined;
import com.azure.cosmos.implementation.routing.PartitionKeyInternal;
import com.azure.cosmos.implementation.routing.PartitionKeyInternalHelper;
import com.azure.cosmos.models.ModelBridgeInternal;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;

/**
 * How a container hashes partition keys. The service calls the result the effective partition key, and its feed ranges
 * are ranges of those. The SDK computes it, to route requests in direct mode.
 *
 * @param version1 whether a key of one level has the older hash
 * @param systemKey whether the container was migrated from one without a key, whose items have the lowest hash
 */
public record PartitionKeyHash(boolean version1, boolean systemKey) {
    public static final PartitionKeyHash VERSION_2 = new PartitionKeyHash(false, false);

    private static final PartitionKeyDefinition V1 = definition(PartitionKind.HASH, PartitionKeyDefinitionVersion.V1);
    private static final PartitionKeyDefinition V2 =
            definition(PartitionKind.MULTI_HASH, PartitionKeyDefinitionVersion.V2);

    static PartitionKeyHash of(PartitionKeyDefinition key) {
        return new PartitionKeyHash(
                key.getKind() != PartitionKind.MULTI_HASH && key.getVersion() != PartitionKeyDefinitionVersion.V2,
                ModelBridgeInternal.getNonePartitionKey(key).equals(PartitionKeyInternal.Empty));
    }

    /** Takes any number of levels, since a topic can hold the keys of an earlier container of the same name. */
    public String hash(List<JsonNode> levels) {
        if (systemKey && levels.stream().noneMatch(JsonNode::isValueNode)) {
            return "";
        }
        List<Object> values = levels.stream().map(PartitionKeyHash::value).toList();
        // Version 2 hashes a key of one level as it does the first level of a hierarchical key.
        return PartitionKeyInternalHelper.getEffectivePartitionKeyString(
                PartitionKeyInternal.fromObjectArray(values, true), version1 && levels.size() == 1 ? V1 : V2, false);
    }

    private static Object value(JsonNode level) {
        return switch (level.getNodeType()) {
            case STRING -> level.textValue();
            case NUMBER -> level.doubleValue();
            case BOOLEAN -> level.booleanValue();
            case NULL -> NullNode.getInstance();
            default -> Undefined.value();
        };
    }

    private static PartitionKeyDefinition definition(PartitionKind kind, PartitionKeyDefinitionVersion version) {
        return new PartitionKeyDefinition()
                .setPaths(List.of("/key"))
                .setKind(kind)
                .setVersion(version);
    }
}
