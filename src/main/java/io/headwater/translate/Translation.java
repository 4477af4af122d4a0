package io.headwater.translate;

import io.headwater.command.ConfigFiles;
import io.headwater.config.Globs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A config on its way from a peer's settings to ours. Each of theirs is taken once, and what is not taken, or is given
 * back, is reported. No reason and no note may quote a value, since any value can be a secret.
 */
public final class Translation {
    private static final String PLACEHOLDER = "Its value is a placeholder, and decides what the new settings are.";

    private final Map<String, String> untaken;
    final Map<String, String> ours = new TreeMap<>();
    final Map<String, String> reasons = new TreeMap<>();
    final Map<String, String> refusals = new TreeMap<>();
    final Map<String, String> routes = new LinkedHashMap<>();
    final List<String> notes = new ArrayList<>();

    Translation(Map<String, String> theirs) {
        untaken = new TreeMap<>(theirs);
    }

    /** A setting's text, which may hold placeholders. A blank one counts as absent, as it does for the peers. */
    public Optional<String> take(String name) {
        return Optional.ofNullable(untaken.remove(name)).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** Empty if the setting is absent, or was given back since the reader threw an {@link Untranslatable}. */
    public <T> Optional<T> read(String name, Function<String, T> reader) {
        try {
            return take(name).map(text -> {
                if (ConfigFiles.isUnresolved(text)) {
                    throw new Untranslatable(PLACEHOLDER);
                }
                return reader.apply(text);
            });
        } catch (Untranslatable e) {
            giveBack(name, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    /** One of these values, in any letter case. The first is the peer's default. Any other is given back. */
    public String choice(String name, String... values) {
        return read(
                        name,
                        text -> Arrays.stream(values)
                                .filter(text::equalsIgnoreCase)
                                .findFirst()
                                .orElseThrow(() -> new Untranslatable(
                                        "Only " + String.join(", ", values) + " can be carried over.")))
                .orElse(values[0]);
    }

    public boolean flag(String name, boolean otherwise) {
        return Boolean.parseBoolean(choice(name, String.valueOf(otherwise), String.valueOf(!otherwise)));
    }

    /** Gives one of our settings a value if their flag is not at its default. */
    public void unlessDefault(String flag, boolean byDefault, String setting, String value) {
        if (flag(flag, byDefault) != byDefault) {
            set(setting, value);
        }
    }

    /** A number of milliseconds as one of our durations. Zero, which turns things off, leaves our default. */
    public void duration(String name, String setting) {
        take(name).filter(millis -> !millis.equals("0")).ifPresent(millis -> set(setting, millis + "ms"));
    }

    /** The value of a setting, which stays untaken; empty if it is absent. */
    public String peek(String name) {
        return untaken.getOrDefault(name, "");
    }

    public Set<String> untaken() {
        return Set.copyOf(untaken.keySet());
    }

    public void set(String setting, String value) {
        ours.put(setting, value);
    }

    /** Sends the records of the topics that match a regular expression to another, as RegexRouter does. */
    public void route(String from, String to) {
        routes.put(from, to);
    }

    /** Reports a setting as not carried over. Whether that fails the translation follows from its role. */
    public void giveBack(String name, String reason) {
        reasons.put(name, reason);
    }

    /** Fails the translation, whatever the setting's role. */
    public void refuse(String name, String reason) {
        refusals.put(name, reason);
    }

    public void note(String text) {
        if (!notes.contains(text)) {
            notes.add(text);
        }
    }

    /** The connector's name as part of a topic's, for a peer whose topics have no prefix. */
    public String prefixFromName() {
        String name = peek("name").strip();
        return name.isEmpty() || ConfigFiles.isUnresolved(name)
                ? "headwater"
                : name.replaceAll("[^A-Za-z0-9._-]+", "-") + "-headwater";
    }

    /** The entries of a list with commas. */
    public static List<String> items(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** A glob that matches this name alone. A placeholder stays as it is. */
    public static String glob(String name) {
        return ConfigFiles.isUnresolved(name) ? name : Globs.escape(name);
    }

    /** A peer's constant, such as {@code ELEMENT_ID}, as our choices are spelt. */
    public static String spelling(String constant) {
        return constant.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
