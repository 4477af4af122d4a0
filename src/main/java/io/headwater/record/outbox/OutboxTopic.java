package io.headwater.record.outbox;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code outbox.topic}. Its beginning is fixed, so no event can name an unrelated topic. */
final class OutboxTopic {
    static final String DEFAULT = "outbox.event.${aggregatetype}";

    private static final String PREFIX = "prefix";
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{\\s*([^{}\\s]+)\\s*}");
    private static final Pattern LEGAL = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}");

    private final String template;

    OutboxTopic(String text) {
        // The second is Debezium's name for the same.
        template = text.isEmpty() ? DEFAULT : text.replace("${routedByValue}", "${aggregatetype}");
        checkName(PLACEHOLDER.matcher(template).replaceAll("x"));
        Matcher first = PLACEHOLDER.matcher(template);
        if (first.lookingAt() && !first.group(1).equals(PREFIX)) {
            throw new IllegalArgumentException(
                    "An event could name any topic. Begin with fixed text, as in " + DEFAULT + ".");
        }
    }

    static void checkName(String topic) {
        if (!topic.isEmpty() && !LEGAL.matcher(topic).matches()) {
            throw new IllegalArgumentException(
                    "Kafka allows only ASCII letters, digits, '.', '_' and '-' in a topic, and at most 249 of them.");
        }
    }

    /** Throws {@link MalformedEventException} unless the fields' texts give a legal name as they are. */
    String name(String prefix, UnaryOperator<String> textOfField) {
        String topic = PLACEHOLDER.matcher(template).replaceAll(placeholder -> {
            String field = placeholder.group(1);
            String text = field.equals(PREFIX) ? prefix : textOfField.apply(field);
            if (!LEGAL.matcher(text).matches()) {
                throw new MalformedEventException("its field " + field
                        + " is no part of a topic's name, which has only ASCII letters, digits, '.', '_' and '-'");
            }
            return text;
        });
        if (!LEGAL.matcher(topic).matches()) {
            throw new MalformedEventException("its topic's name would be longer than Kafka allows");
        }
        return topic;
    }
}
