package io.headwater.cosmos.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A database and its containers. Each resource's rid extends its owner's, and none is ever used twice. */
public final class Database {
    private static final AtomicInteger RIDS = new AtomicInteger();

    final String name;
    final String rid = rid(
            ByteBuffer.allocate(4).putInt(0x21000000 + RIDS.incrementAndGet()).array());
    final Map<String, Container> containers = new ConcurrentSkipListMap<>();

    Database(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    /** Several key paths make a hierarchical partition key. */
    public Container createContainer(String name, int partitions, String... keyPaths) {
        return createContainer(name, partitions, new KeyPaths(List.of(keyPaths), 2));
    }

    Container createContainer(String name, int partitions, KeyPaths key) {
        String containerRid = rid(ByteBuffer.allocate(8)
                .put(bytes(rid))
                .putInt(0x80000000 | RIDS.incrementAndGet())
                .array());
        Container container = new Container(this, name, containerRid, partitions, key);
        if (containers.putIfAbsent(name, container) != null) {
            throw new Refusal(409, 0, "Resource with specified id already exists.");
        }
        return container;
    }

    public Container container(String name) {
        return find(name).orElseThrow(() -> new Refusal(404, 0, "Resource Not Found."));
    }

    public void dropContainer(String name) {
        containers.remove(container(name).name);
    }

    /** Deletes a container and restores it in the same account: it keeps its rid, and its LSNs start anew. */
    public Container restoreContainer(String name) throws InterruptedException {
        Container deleted = container(name);
        containers.remove(name);
        Container.awaitNextSecond();
        Container restored = new Container(this, name, deleted.rid, deleted.partitions.live.size(), deleted.key);
        restored.restoreFrom(deleted);
        containers.put(name, restored);
        return restored;
    }

    Optional<Container> find(String nameOrRid) {
        return Optional.ofNullable(containers.get(nameOrRid))
                .or(() -> containers.values().stream()
                        .filter(container -> container.rid.equals(nameOrRid))
                        .findAny());
    }

    boolean isNamed(String nameOrRid) {
        return name.equals(nameOrRid) || rid.equals(nameOrRid);
    }

    ObjectNode describe() {
        return Json.object().put("id", name).put("_rid", rid).put("_self", "dbs/" + rid + "/");
    }

    static String itemRid(String containerRid, int number) {
        return rid(
                ByteBuffer.allocate(16).put(bytes(containerRid)).putInt(number).array());
    }

    private static String rid(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes).replace('/', '-');
    }

    private static byte[] bytes(String rid) {
        return Base64.getDecoder().decode(rid.replace('-', '/'));
    }
}
