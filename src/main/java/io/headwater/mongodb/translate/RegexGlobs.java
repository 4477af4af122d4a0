package io.headwater.mongodb.translate;

import io.headwater.config.Globs;
import io.headwater.translate.Untranslatable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns the regular expressions that people use for names into globs that match exactly the same. */
final class RegexGlobs {
    private static final int MOST_GLOBS = 1000;
    private static final Pattern INNERMOST_GROUP = Pattern.compile("\\((?:\\?:)?+([^()]*)\\)(?![*+?{])");
    private static final Pattern TOKEN = Pattern.compile("\\.[*+]?|\\\\[._-]|\\[\\.]|[\\p{L}\\p{N}_ -]");

    private RegexGlobs() {}

    /** Takes text, dots, {@code .*}, {@code .+}, alternatives and anchors. */
    static List<String> of(String regex) {
        List<String> expanded = new ArrayList<>(List.of("(" + regex + ")"));
        List<String> globs = new ArrayList<>();
        for (int i = 0; i < expanded.size(); i++) {
            String text = expanded.get(i);
            Matcher group = INNERMOST_GROUP.matcher(text);
            if (expanded.size() > MOST_GLOBS || text.length() > MOST_GLOBS * 10) {
                throw new Untranslatable("An expression has too many alternatives.");
            } else if (group.find()) {
                for (String alternative : group.group(1).split("\\|", -1)) {
                    expanded.add(text.substring(0, group.start()) + alternative + text.substring(group.end()));
                }
            } else {
                globs.add(glob(text.replaceAll("^\\^|\\$$", "")));
            }
        }
        return globs.stream().distinct().toList();
    }

    private static String glob(String regex) {
        if (!TOKEN.matcher(regex).replaceAll("").isEmpty()) {
            throw new Untranslatable("An expression has more than text, dots, .*, .+ and (a|b), so no glob equals it.");
        }
        return TOKEN.matcher(regex).replaceAll(token -> switch (token.group()) {
            case "." -> "?";
            case ".*" -> "*";
            case ".+" -> "?*";
            case "[.]" -> ".";
            default -> token.group().replace("\\", "");
        });
    }

    /** The same as globs of the form {@code database.collection}. If it has no dot, a wildcard stands for that one. */
    static List<String> qualified(String glob) {
        if (glob.contains(".")) {
            return List.of(glob);
        }
        return IntStream.range(0, glob.length())
                .filter(i -> glob.charAt(i) == '*' || glob.charAt(i) == '?')
                .mapToObj(i -> glob.substring(0, i) + (glob.charAt(i) == '*' ? "*.*" : ".") + glob.substring(i + 1))
                .toList();
    }

    /** The part of a qualified glob that lies in these databases, whose letter case does not matter. */
    static Optional<String> within(String databases, String qualified) {
        int dot = qualified.indexOf('.');
        String own = qualified.substring(0, dot);
        if (isName(own) || databases.equals("*") || databases.equalsIgnoreCase(own)) {
            return Optional.of(qualified)
                    .filter(any -> Globs.parse(inAnyCase(databases)).matches(own));
        }
        if (isName(databases) || own.equals("*")) {
            return Optional.of(databases + qualified.substring(dot))
                    .filter(any -> Globs.parse(inAnyCase(own)).matches(databases));
        }
        throw new Untranslatable("The lists of databases and of collections both have wildcards for the database.");
    }

    static String inAnyCase(String glob) {
        return glob.codePoints().anyMatch(Character::isLetter) ? Globs.ANY_CASE + glob : glob;
    }

    private static boolean isName(String glob) {
        return !glob.contains("*") && !glob.contains("?");
    }
}
