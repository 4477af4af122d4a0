package io.headwater.neo4j.value;

import io.headwater.neo4j.config.pattern.Pattern;
import java.util.LinkedHashSet;
import java.util.Set;

/** Which properties a row shows: its own, and those of a relationship's two ends. */
public record Projection(Names own, Names start, Names end) {
    /** With {@code all}, the included names add nothing. An excluded name is never shown. */
    public record Names(boolean all, Set<String> include, Set<String> exclude) {
        private static final Names NONE = new Names(false, Set.of(), Set.of());

        public boolean shows(String name) {
            return (all || include.contains(name)) && !exclude.contains(name);
        }

        public boolean showsAll() {
            return all && exclude.isEmpty();
        }

        private Names and(Names other) {
            return new Names(all || other.all, union(include, other.include), union(exclude, other.exclude));
        }

        private static Names ofEnd(Pattern.Node end) {
            return new Names(false, end.braces().include(), end.braces().exclude());
        }

        private static Set<String> union(Set<String> one, Set<String> other) {
            Set<String> both = new LinkedHashSet<>(one);
            both.addAll(other);
            return both;
        }
    }

    public static Projection of(Pattern pattern) {
        Pattern.Braces braces = pattern.braces();
        Names own = new Names(braces.include().isEmpty(), braces.include(), braces.exclude());
        return pattern instanceof Pattern.Hop hop
                ? new Projection(own, Names.ofEnd(hop.start()), Names.ofEnd(hop.end()))
                : new Projection(own, Names.NONE, Names.NONE);
    }

    /** For an entity that two patterns match: what either includes and neither excludes. */
    public Projection and(Projection other) {
        return new Projection(own.and(other.own), start.and(other.start), end.and(other.end));
    }
}
