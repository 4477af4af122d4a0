package io.headwater.record.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.value.Hash;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.record.schema.SqlValues;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two parts of a key under {@code key.format=primary}. The first is the id as rows spell it, so that references join
 * it. The second holds all else that tells two rows apart: the id's type, and the shard key or partition key.
 */
public final class PrimaryKey {
    public static final List<String> FIELDS = List.of("_key", "_key_scope");
    /** Begins the names of the fields that tell the tables in one topic apart. */
    static final String TABLE_PREFIX = "_key";
    /** A sink puts a key's fields beside the row's, so no field of a row gets one of these names. */
    public static final List<String> RESERVED =
            Stream.concat(FIELDS.stream(), Stream.of("_key_db", "_key_table")).toList();

    /** Of each part. An entry in PostgreSQL's indexes has at most 2,704. */
    private static final int MAX_BYTES = 1024;

    private PrimaryKey() {}

    public static List<@Nullable String> of(Change change, Dialect dialect) {
        List<@Nullable String> others = new ArrayList<>(change.identity().parts());
        String id = requireNonNull(others.get(dialect.idPart()));
        // An identity spells a rare type in JSON, where a row may have other text for it.
        if (id.startsWith("{")
                && KeyPicker.pick(List.of(dialect.ownFields().subList(0, 1)), change.identityFields())
                                .get(0)
                        instanceof Special special
                && special.typed() instanceof String inRow) {
            return parts(inRow, others);
        }
        others.remove(dialect.idPart());
        return parts(id, others);
    }

    /**
     * For {@code key.fields}, of which the first is the id.
     *
     * @param first its value
     * @param texts the one-to-one text of each
     */
    public static List<@Nullable String> of(@Nullable Object first, List<@Nullable String> texts) {
        String id = requireNonNull(texts.get(0));
        String type = "json";
        if (first instanceof String text) {
            id = text;
            type = "string";
        } else if (first instanceof Special special && special.kind().form() != Special.Form.DECIMAL_TEXT) {
            id = special.typed() instanceof String text ? text : (String) SqlValues.inJson(special);
            type = special.kind().name();
        }
        List<@Nullable String> others = new ArrayList<>(texts);
        others.set(0, type);
        return parts(id, others);
    }

    private static List<@Nullable String> parts(String id, List<@Nullable String> others) {
        String scope = scope(others);
        if (isStorable(id) && isStorable(scope)) {
            return List.of(id, scope);
        }
        String text = SqlValues.text(id);
        String start = isStorable(text) ? text : text.substring(0, text.offsetByCodePoints(0, MAX_BYTES / 4));
        return List.of(start, "{\"sha256\":\"" + Hash.sha256(json(List.of(id, scope)), 32) + "\"}");
    }

    /** Nothing, a single word, or a JSON list. */
    private static String scope(List<@Nullable String> others) {
        if (others.isEmpty()) {
            return "";
        }
        String first = others.get(0);
        boolean alone = first != null && !first.startsWith("[") && !first.startsWith("{");
        for (int i = 1; i < others.size(); i++) {
            alone &= others.get(i) == null;
        }
        return alone ? requireNonNull(first) : json(others);
    }

    private static boolean isStorable(String text) {
        return SqlValues.text(text).equals(text) && text.getBytes(UTF_8).length <= MAX_BYTES;
    }

    private static String json(List<@Nullable String> texts) {
        return JsonText.of(Tree.asValue(new Tree.Items(new ArrayList<>(texts))));
    }
}
