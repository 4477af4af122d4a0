package io.headwater.neo4j.standin.server;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.neo4j.common.DependencyResolver;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.kernel.internal.GraphDatabaseAPI;

/**
 * Widens the moment in which a commit is in the transaction log and not yet in the store, by holding the lock that the
 * storage engine takes to write a node. The kernel's classes are not on the tests' classpath, hence the reflection.
 */
final class LateApply {
    private LateApply() {}

    /** Holds up the next commit, which must write to the node, and reports its id once it is in the log. */
    static void hold(GraphDatabaseService database, long node, long millis, LongConsumer logged) {
        DependencyResolver kernel = ((GraphDatabaseAPI) database).getDependencyResolver();
        CompletableFuture<Void> locked = new CompletableFuture<>();
        new Thread(() -> {
                    try {
                        Class<?> idStore = Class.forName("org.neo4j.storageengine.api.TransactionIdStore");
                        Object ids = kernel.resolveDependency(idStore);
                        Method lastCommitted = idStore.getMethod("getLastCommittedTransactionId");
                        long before = (Long) lastCommitted.invoke(ids);
                        try (AutoCloseable unused = lock(kernel, node)) {
                            locked.complete(null);
                            while ((Long) lastCommitted.invoke(ids) == before) {
                                Thread.sleep(1);
                            }
                            logged.accept(before + 1);
                            Thread.sleep(millis);
                        }
                    } catch (Exception e) {
                        locked.completeExceptionally(e);
                    }
                })
                .start();
        locked.join();
    }

    private static AutoCloseable lock(DependencyResolver kernel, long node) throws ReflectiveOperationException {
        Object engine = kernel.resolveDependency(Class.forName("org.neo4j.storageengine.api.StorageEngine"));
        Field service = engine.getClass().getDeclaredField("lockService");
        service.setAccessible(true);
        Class<?> type = Class.forName("org.neo4j.lock.LockType");
        return (AutoCloseable) service.getType()
                .getMethod("acquireNodeLock", long.class, type)
                .invoke(service.get(engine), node, type.getField("EXCLUSIVE").get(null));
    }
}
