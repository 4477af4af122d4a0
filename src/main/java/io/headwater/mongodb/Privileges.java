package io.headwater.mongodb;

import com.mongodb.MongoCommandException;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.value.BsonKeyText;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.Document;

/** Builds the error message for a missing privilege, with the commands that grant it. */
final class Privileges {
    private Privileges() {}

    static String fix(MongoConnection connection, Document resource, List<String> actions) {
        Document status;
        try {
            status = connection
                    .client
                    .getDatabase("admin")
                    .runCommand(new Document("connectionStatus", 1).append("showPrivileges", true))
                    .get("authInfo", new Document());
        } catch (MongoCommandException refused) {
            return lacks(actions, resource) + " Grant that in a role. " + onAtlas(resource);
        }
        List<Document> users = status.getList("authenticatedUsers", Document.class, List.of());
        if (users.isEmpty()) {
            return "MongoDB requires authentication. Add a user and password to mongodb.uri.";
        }
        Set<String> held = status.getList("authenticatedUserPrivileges", Document.class, List.of()).stream()
                .filter(privilege -> covers(privilege.get("resource", new Document()), resource))
                .flatMap(privilege -> privilege.getList("actions", String.class).stream())
                .collect(Collectors.toSet());
        List<String> missing = held.containsAll(actions)
                ? actions
                : actions.stream().filter(action -> !held.contains(action)).toList();
        String role = "headwater-" + String.join("-", missing) + "-" + resource.getString("db");
        Document grant = new Document("role", role)
                .append("privileges", List.of(new Document("resource", resource).append("actions", missing)))
                .append("roles", List.of());
        return lacks(missing, resource) + " " + onAtlas(resource) + " Elsewhere, run:"
                + " db.getSiblingDB(\"admin\").createRole(" + grant.toJson() + ");"
                + " db.getSiblingDB(" + quoted(users.get(0).getString("db")) + ").grantRolesToUser("
                + quoted(users.get(0).getString("user"))
                + ", [" + new Document("role", role).append("db", "admin").toJson() + "])";
    }

    private static String lacks(List<String> actions, Document resource) {
        return "The user lacks " + String.join(" and ", actions) + " on " + resource.toJson()
                + ", where empty means all.";
    }

    /** Atlas refuses createRole. Its built-in roles for reading have all the actions that the connector needs. */
    private static String onAtlas(Document resource) {
        String database = resource.getString("db");
        return "On Atlas, give the user the role " + (database.isEmpty() ? "readAnyDatabase" : "read@" + database)
                + " under Database Access.";
    }

    static String quoted(String name) {
        return BsonKeyText.json(visitor -> visitor.text(name));
    }

    private static boolean covers(Document held, Document wanted) {
        return Stream.of("db", "collection")
                .allMatch(part -> "".equals(held.get(part)) || Objects.equals(wanted.get(part), held.get(part)));
    }
}
