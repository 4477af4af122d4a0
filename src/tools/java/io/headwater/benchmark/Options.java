package io.headwater.benchmark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command line: words that name scenarios, shapes and contenders. Where none of a kind is named, all are meant. */
record Options(Set<String> words, Map<String, String> workerSettings) {
    private static final String PROFILE = "--profile";
    private static final String THRICE = "--thrice";

    static Options parse(String[] arguments) {
        Set<String> words = Arrays.stream(arguments)
                .filter(word -> !word.contains("="))
                .map(word -> word.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        List<String> known = new ArrayList<>(List.of(PROFILE, THRICE));
        Stream.of(Scenario.values(), Shape.values(), Contender.values())
                .flatMap(Arrays::stream)
                .forEach(value -> known.add(word(value)));
        for (String word : words) {
            if (!known.contains(word)) {
                throw new IllegalArgumentException("'" + word + "' is none of " + String.join(", ", known));
            }
        }
        Map<String, String> settings = Arrays.stream(arguments)
                .filter(word -> word.contains("="))
                .map(word -> word.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return new Options(words, settings);
    }

    static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean profile() {
        return words.contains(PROFILE);
    }

    int rounds(Scenario scenario) {
        return words.contains(THRICE) && Scenario.REPEATABLE.contains(scenario) ? 3 : 1;
    }

    List<Scenario> scenarios() {
        List<Scenario> named = named(List.of(Scenario.values()));
        return named.isEmpty() ? Scenario.USUAL : named;
    }

    List<Shape> shapes() {
        List<Shape> named = named(List.of(Shape.values()));
        return named.isEmpty() ? List.of(Shape.values()) : named;
    }

    List<Contender> among(Contender... contenders) {
        return named(List.of(Contender.values())).isEmpty() ? List.of(contenders) : named(List.of(contenders));
    }

    private <E extends Enum<E>> List<E> named(List<E> values) {
        return values.stream().filter(value -> words.contains(word(value))).toList();
    }
}
