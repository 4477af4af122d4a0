package io.headwater.record.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Gives the text that stands in for a scalar. */
@FunctionalInterface
public interface Mask {
    String of(Object scalar);

    static List<FieldRule> parse(String text) {
        List<FieldRule> rules = FieldRule.parseActions(text, "constant(****)", "");
        for (FieldRule rule : rules) {
            if (!hashes(rule) && !rule.action().matches("(?is)constant\\s*(\\(.*\\))?")) {
                throw new IllegalArgumentException("'" + rule.action() + "' is not a mask. End each entry with :hash "
                        + "or :constant(<text>), as in email:hash or shop.customers:card:constant(****).");
            }
        }
        return rules;
    }

    static boolean hashes(FieldRule rule) {
        return rule.action().equalsIgnoreCase("hash");
    }

    static Mask of(FieldRule rule, String secret) {
        if (hashes(rule)) {
            return hash(secret);
        }
        String action = rule.action();
        String constant =
                action.endsWith(")") ? action.substring(action.indexOf('(') + 1, action.length() - 1) : "****";
        return scalar -> constant;
    }

    /** Text is hashed as its UTF-8, so that others who hold the secret can compute the same; all else as its JSON. */
    private static Mask hash(String secret) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
            return scalar -> {
                String text = scalar instanceof String plain ? plain : JsonText.of(Tree.asValue(scalar));
                synchronized (mac) {
                    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
                }
            };
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
