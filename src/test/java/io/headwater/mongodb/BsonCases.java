package io.headwater.mongodb;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.record.Lossless;
import io.headwater.record.Recovery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.bson.BsonBinary;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonObjectId;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** BSON documents, with the driver's own relaxed Extended JSON as the measure of what their records must hold. */
final class BsonCases {
    static final Recovery RECOVERY = new Recovery(BsonCases::spelt);

    private static final Path CORPUS = Path.of("../shared/data/bson-valid.jsonl");
    private static final JsonWriterSettings RELAXED =
            JsonWriterSettings.builder().outputMode(JsonMode.RELAXED).build();

    private BsonCases() {}

    /** The valid cases of the BSON specification's corpus. */
    static List<RawBsonDocument> corpus() throws IOException {
        assumeTrue(Files.exists(CORPUS), "needs the BSON corpus in " + CORPUS);
        return Files.readAllLines(CORPUS).stream()
                .map(line -> HexFormat.of()
                        .parseHex(Recovery.parse(line).get("canonical_bson").asText()))
                .map(RawBsonDocument::new)
                .toList();
    }

    /** Every value in the corpus, each in the field {@code v} of a document of its own. */
    static List<BsonDocument> corpusInOneField() throws IOException {
        List<BsonDocument> documents = new ArrayList<>();
        for (RawBsonDocument whole : corpus()) {
            BsonValue value = whole.size() == 1 ? whole.get(whole.getFirstKey()) : whole;
            documents.add(new BsonDocument("_id", new BsonInt32(documents.size())).append("v", value));
        }
        return documents;
    }

    static Lossless.Case of(BsonDocument document) {
        return new Lossless.Case(BsonSlice.of(document), json(document));
    }

    /** The driver strays from the specification in two places: DBPointers, and the trailing zeros of dates. */
    static JsonNode json(BsonValue value) {
        if (value.isDocument()) {
            ObjectNode object = JsonNodeFactory.instance.objectNode();
            value.asDocument().forEach((name, field) -> object.set(name, json(field)));
            return object;
        }
        if (value.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(value.asArray().stream().map(BsonCases::json).toList());
        }
        JsonNode json =
                Recovery.parse(new BsonDocument("v", value).toJson(RELAXED)).get("v");
        if (json.path("$date").isTextual()) {
            return Recovery.tagged(
                    "$date",
                    TextNode.valueOf(Instant.parse(json.get("$date").asText()).toString()));
        }
        return value.isDBPointer() ? Recovery.tagged("$dbPointer", json) : json;
    }

    private static JsonNode spelt(String kind, JsonNode typed) {
        String text = typed.asText();
        BsonValue value = switch (kind.replaceFirst("binary..", "binary")) {
            case "objectid" -> new BsonObjectId(new ObjectId(text));
            case "timestamp" -> new BsonDateTime(typed.longValue());
            case "decimal" -> new BsonDecimal128(Decimal128.parse(text));
            case "uuid" -> new BsonBinary(UUID.fromString(text));
            case "bytes" -> new BsonBinary(Base64.getDecoder().decode(text));
            case "binary" ->
                new BsonBinary(
                        HexFormat.of().parseHex(kind.substring(6))[0],
                        Base64.getDecoder().decode(text));
            default -> BsonDocument.parse("{v: " + text + "}").get("v");
        };
        return json(value);
    }
}
