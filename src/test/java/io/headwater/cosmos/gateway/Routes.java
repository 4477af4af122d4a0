package io.headwater.cosmos.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLEncoder;
import java.util.List;

/** Finds the resource that a path names, and serves the account, its databases and their containers. */
record Routes(Gateway gateway) {
    /** The service gives a new container one physical partition for each 6,000 request units a second. */
    private static final int THROUGHPUT_PER_PARTITION = 6000;

    Reply serve(Request request, byte[] body) {
        List<String> path = request.path();
        if (path.isEmpty()) {
            return Reply.of(200, account());
        }
        if (!path.get(0).equals("dbs")) {
            throw new Refusal(400, 0, "The stand-in gateway has no " + path.get(0) + ".");
        }
        if (path.size() == 1) {
            return request.isWrite()
                    ? Reply.of(
                            201,
                            gateway.createDatabase(Json.read(body).path("id").asText())
                                    .describe())
                    : list(
                            "Databases",
                            gateway.databases().stream().map(Database::describe).toList());
        }
        Database database = gateway.databases().stream()
                .filter(candidate -> candidate.isNamed(path.get(1)))
                .findAny()
                .orElseThrow(() -> notFound(path.size() > 2));
        return path.size() <= 3 ? serve(database, request, body) : serveContainer(database, request, body);
    }

    private Reply serve(Database database, Request request, byte[] body) {
        if (request.path().size() == 2) {
            if (request.method().equals("DELETE")) {
                gateway.dropDatabase(database.name);
                return Reply.empty(204);
            }
            return Reply.of(200, database.describe());
        }
        if (!request.isWrite()) {
            return list(
                    "DocumentCollections",
                    database.containers.values().stream()
                            .map(Container::describe)
                            .toList());
        }
        JsonNode wanted = Json.read(body);
        int throughput = Integer.parseInt(request.headers().getOrDefault("x-ms-offer-throughput", "400"));
        Container container = database.createContainer(
                wanted.path("id").asText(),
                (throughput - 1) / THROUGHPUT_PER_PARTITION + 1,
                new KeyPaths(
                        wanted.at("/partitionKey/paths")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList(),
                        wanted.at("/partitionKey/version").asText().matches("V?2") ? 2 : 1));
        gateway.newContainers.accept(container);
        if (wanted.hasNonNull("defaultTtl")) {
            container.defaultTtl(wanted.get("defaultTtl").asInt());
        }
        return ownedBy(Reply.of(201, container.describe()), "dbs/" + encode(database.name), database.rid);
    }

    private static Reply serveContainer(Database database, Request request, byte[] body) {
        List<String> path = request.path();
        Container container = database.find(path.get(3)).orElseThrow(() -> notFound(path.size() > 4));
        String owner = "dbs/" + encode(database.name);
        if (path.size() == 4) {
            if (request.method().equals("DELETE")) {
                database.dropContainer(container.name);
                return ownedBy(Reply.empty(204), owner, database.rid);
            }
            return ownedBy(Reply.of(200, container.describe()), owner, database.rid);
        }
        String intended = request.header("x-ms-cosmos-intended-collection-rid");
        if (intended != null && !intended.equals(container.rid)) {
            throw new Refusal(400, 1024, "The collection rid of the request is not that of the collection.");
        }
        Reply reply;
        if (path.get(4).equals("pkranges")) {
            synchronized (container) {
                reply = container.partitions.feed(container.rid, request.header("if-none-match"));
            }
        } else if (request.isFeedRead()) {
            reply = ChangeFeed.read(container, request);
        } else {
            reply = new Items(container, request).serve(body);
        }
        String self = owner + "/colls/" + encode(container.name);
        return container.contentPath
                ? ownedBy(reply, self, container.rid)
                : reply.header("x-ms-alt-content-path", self);
    }

    private ObjectNode account() {
        ObjectNode account = Json.object()
                .put("id", "stand-in")
                .put("_rid", "localhost")
                .put("enableMultipleWriteLocations", false)
                .put("queryEngineConfiguration", "{}");
        ArrayNode readable = account.putArray("readableLocations");
        gateway.regions()
                .forEach((name, endpoint) ->
                        readable.addObject().put("name", name).put("databaseAccountEndpoint", endpoint));
        account.putArray("writableLocations").add(readable.get(0));
        account.putObject("userConsistencyPolicy").put("defaultConsistencyLevel", gateway.consistency);
        account.putObject("userReplicationPolicy").put("minReplicaSetSize", 3).put("maxReplicasetSize", 4);
        account.putObject("systemReplicationPolicy").put("minReplicaSetSize", 3).put("maxReplicasetSize", 4);
        return account;
    }

    private static Reply list(String name, List<ObjectNode> resources) {
        ObjectNode body = Json.object().put("_rid", "").put("_count", resources.size());
        body.putArray(name).addAll(resources);
        return Reply.of(200, body);
    }

    private static Reply ownedBy(Reply reply, String path, String rid) {
        return reply.header("x-ms-alt-content-path", path).header("x-ms-content-path", rid);
    }

    private static Refusal notFound(boolean owner) {
        return owner
                ? new Refusal(404, 1003, "Owner resource does not exist")
                : new Refusal(404, 0, "Resource Not Found.");
    }

    private static String encode(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }
}
