package io.headwater.neo4j.client;

import io.headwater.model.SourceException;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Neo4jRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.neo4j.driver.Record;
import org.neo4j.driver.exceptions.ClientException;

/**
 * The user's privileges on one graph, as far as they can hide a table's rows: those to find an entity, and to read the
 * properties that select or key it. A segment that is not understood, such as a rule on properties, grants nothing and
 * may deny anything.
 */
public record ReadPrivileges(List<Privilege> all) {
    private static final String QUERY = "SHOW USER PRIVILEGES YIELD access, action, resource, graph, segment"
            + " RETURN access, action, resource, graph, segment";
    private static final String NAMES =
            "SHOW DATABASES YIELD name, aliases, home WHERE name = $name OR $name IN aliases RETURN name, home";
    private static final String NODE = "NODE";
    private static final String RELATIONSHIP = "RELATIONSHIP";

    /** A row of {@code SHOW USER PRIVILEGES}. */
    public record Privilege(boolean granted, String action, String resource, String graph, String segment) {
        static Privilege of(Record row) {
            return new Privilege(
                    row.get(0).asString("").equals("GRANTED"),
                    row.get(1).asString(""),
                    row.get(2).asString(""),
                    row.get(3).asString(""),
                    row.get(4).asString(""));
        }

        /** A denied MATCH of some properties denies only reading them. */
        boolean concernsTraversal() {
            return action.equals("traverse")
                    || action.equals("graph_actions")
                    || (action.equals("match") && (granted || !resource.startsWith("property(")));
        }

        boolean concernsReading(String property) {
            return Set.of("read", "match", "graph_actions").contains(action)
                    && (!resource.startsWith("property(") || resource.equals("property(" + property + ")"));
        }
    }

    /** The nodes that have all of these labels, or the relationships of a type; all of the kind if there is no name. */
    private record Elements(String kind, Set<String> names) {
        boolean areAllIn(String segment) {
            return Stream.concat(Stream.of("*"), names.stream())
                    .anyMatch(name -> segment.equals(kind + "(" + name + ")"));
        }

        /** A node can have further labels, but a relationship has one type. */
        boolean mayBeIn(String segment) {
            if (kind.equals(NODE)) {
                return !segment.startsWith(RELATIONSHIP + "(");
            }
            return segment.matches(RELATIONSHIP + "\\(\\w+\\)")
                    ? names.isEmpty() || areAllIn(segment)
                    : !segment.startsWith(NODE + "(");
        }
    }

    /** Nothing where the server has no access control, and so hides nothing. */
    public static Optional<ReadPrivileges> load(Neo4jConnection system, String database) {
        List<Privilege> all;
        try {
            all = system.all(QUERY, Map.of(), Privilege::of);
        } catch (ClientException e) {
            if (String.valueOf(e.code()).endsWith("UnsupportedAdministrationCommand")) {
                return Optional.empty();
            }
            if (String.valueOf(e.code()).endsWith("Security.Forbidden")) {
                throw SourceException.fatal(
                        "The user may not run SHOW USER PRIVILEGES, so a hidden row cannot be told"
                                + " from a deleted one. Run: GRANT SHOW PRIVILEGE ON DBMS TO <role>; GRANT SHOW USER ON DBMS TO <role>.");
            }
            throw e;
        }
        // A user who can open a database has a privilege to do so, unless authentication is off.
        if (all.isEmpty()) {
            return Optional.empty();
        }
        List<String> graphs = new ArrayList<>(List.of("*", database));
        for (Record row : system.all(NAMES, Map.of("name", database), record -> record)) {
            graphs.add(row.get(0).asString());
            graphs.addAll(row.get(1).isTrue() ? List.of("HOME", "DEFAULT") : List.of());
        }
        return Optional.of(new ReadPrivileges(all.stream()
                .filter(privilege -> graphs.contains(privilege.graph))
                .toList()));
    }

    /** What may hide rows of a table that has these {@code key.fields}, as a clause; or nothing. */
    public Optional<String> obstacle(Selection selection, List<List<String>> keyPaths) {
        return selection.patterns().stream()
                .flatMap(pattern -> obstacles(pattern, keyPaths))
                .findFirst();
    }

    private Stream<String> obstacles(Pattern pattern, List<List<String>> keyPaths) {
        Elements elements = new Elements(pattern instanceof Pattern.Hop ? RELATIONSHIP : NODE, pattern.labels());
        Stream<String> properties = Selection.deciding(pattern, keyPaths);
        Stream<String> own = Stream.concat(
                obstacle(elements, "TRAVERSE", Privilege::concernsTraversal).stream(),
                properties.flatMap(name ->
                        obstacle(elements, "READ {" + name + "}", privilege -> privilege.concernsReading(name))
                                .stream()));
        return pattern instanceof Pattern.Hop hop
                ? Stream.of(
                                own,
                                obstacles(hop.start(), beneath(Neo4jRow.START, keyPaths)),
                                obstacles(hop.end(), beneath(Neo4jRow.END, keyPaths)))
                        .flatMap(some -> some)
                : own;
    }

    private Optional<String> obstacle(Elements elements, String needed, Predicate<Privilege> concerned) {
        if (all.stream().filter(concerned).noneMatch(one -> one.granted && elements.areAllIn(one.segment))) {
            return Optional.of(
                    needed + " is not granted on all of its " + elements.kind.toLowerCase(Locale.ROOT) + "s");
        }
        // A rule on properties can quote their values, so the segment is not shown.
        return all.stream()
                .filter(concerned)
                .filter(one -> !one.granted && elements.mayBeIn(one.segment))
                .findFirst()
                .map(one -> needed + " is denied on some " + elements.kind.toLowerCase(Locale.ROOT) + "s");
    }

    private static List<List<String>> beneath(String end, List<List<String>> paths) {
        return paths.stream()
                .filter(path -> path.size() > 1 && path.get(0).equals(end))
                .map(path -> path.subList(1, path.size()))
                .toList();
    }
}
