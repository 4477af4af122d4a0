package io.headwater.neo4j.value;

import java.util.LinkedHashSet;
import java.util.Set;

/** Which properties a row shows: its own, and those of a relationship's two ends. */
public record Projection(Names own, Names start, Names end) {
    /** With {@code all}, the included names add nothing. An excluded name is never shown. */
    public record Names(boolean all, Set<String> include, Set<String> exclude) {
        public static final Names NONE = new Names(false, Set.of(), Set.of());

        public boolean shows(String name) {
            return (all || include.contains(name)) && !exclude.contains(name);
        }

        public boolean showsAll() {
            return all && exclude.isEmpty();
        }

        private Names and(Names other) {
            return new Names(all || other.all, union(include, other.include), union(exclude, other.exclude));
        }

        private static Set<String> union(Set<String> one, Set<String> other) {
            Set<String> both = new LinkedHashSet<>(one);
            both.addAll(other);
            return both;
        }
    }

    /** For an entity that two patterns match: what either includes and neither excludes. */
    public Projection and(Projection other) {
        return new Projection(own.and(other.own), start.and(other.start), end.and(other.end));
    }
}
