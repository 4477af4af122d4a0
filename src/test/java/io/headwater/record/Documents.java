package io.headwater.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Special;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;

/**
 * A database whose rows are lenient JSON, identified by {@code _id}. Text such as {@code oid:12ab}, {@code date:1000}
 * and {@code decimal:1.50} stands for a value of that special type, whose JSON is <code>{"$oid":"12ab"}</code>.
 */
record Documents(boolean numbersAreDoubles) implements DatabaseType {
    static final Origin ORIGIN = new Origin(1000, "tx1", List.of((Value) visitor -> visitor.text("note")));

    private static final JsonFactory LENIENT = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final Map<String, Special.Form> FORMS =
            Map.of("oid", Special.Form.TEXT, "date", Special.Form.TIMESTAMP, "decimal", Special.Form.DECIMAL_TEXT);

    record Tagged(Special.NativeType kind, String text) implements Special {
        @Override
        public Object typed() {
            return kind.form() == Form.TIMESTAMP ? (Object) Long.valueOf(text) : text;
        }

        @Override
        public void walkJson(Visitor visitor) {
            visitor.beginObject();
            visitor.field("$" + kind.name());
            visitor.text(text);
            visitor.endObject();
        }
    }

    static Change change(Operation operation, Value before, Value after, Delta delta) {
        return change(Recorder.TABLE, operation, before, after, delta);
    }

    static Change change(Table table, Operation operation, Value before, Value after, Delta delta) {
        return new Change(table, operation, Identity.of("1"), parse("{_id:1}"), before, after, delta, ORIGIN, 100);
    }

    /** A new row with its own identity, and with its size as a driver would give it. */
    static Change create(String id, String row) {
        return new Change(
                Recorder.TABLE,
                Operation.CREATE,
                Identity.of(id),
                parse("{_id:'" + id + "'}"),
                null,
                parse(row),
                null,
                ORIGIN,
                row.length());
    }

    static Value parse(String json) {
        return visitor -> {
            try (JsonParser parser = LENIENT.createParser(json)) {
                for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                    report(token, parser, visitor);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static void report(JsonToken token, JsonParser parser, Visitor visitor) throws IOException {
        switch (token) {
            case START_OBJECT -> visitor.beginObject();
            case END_OBJECT -> visitor.endObject();
            case START_ARRAY -> visitor.beginList();
            case END_ARRAY -> visitor.endList();
            case FIELD_NAME -> {
                if (!visitor.field(parser.currentName())) {
                    parser.nextToken();
                    parser.skipChildren();
                }
            }
            case VALUE_TRUE, VALUE_FALSE -> visitor.bool(parser.getBooleanValue());
            case VALUE_NUMBER_FLOAT -> visitor.fraction(parser.getDoubleValue());
            case VALUE_NUMBER_INT -> {
                if (parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                    visitor.number(parser.getText());
                } else {
                    visitor.integer(parser.getLongValue());
                }
            }
            case VALUE_STRING -> {
                String[] parts = parser.getText().split(":", 2);
                if (parts.length == 2 && FORMS.containsKey(parts[0])) {
                    visitor.special(new Tagged(new Special.NativeType(parts[0], FORMS.get(parts[0])), parts[1]));
                } else {
                    visitor.text(parser.getText());
                }
            }
            default -> visitor.nullValue();
        }
    }

    @Override
    public Dialect dialect() {
        return new Dialect(
                "test",
                List.of("id"),
                List.of("_id"),
                List.of(new Dialect.SourceField("metadata", Dialect.Type.JSON)),
                numbersAreDoubles);
    }

    @Override
    public void define(ConfigDef settings) {}

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SourceException classify(RuntimeException error) {
        throw error;
    }
}
