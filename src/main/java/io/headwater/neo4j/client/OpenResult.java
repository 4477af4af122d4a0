package io.headwater.neo4j.client;

import io.headwater.runtime.schedule.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Record;
import org.reactivestreams.Subscription;
import reactor.core.Exceptions;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

/** One query's result, which stays open on the server and is fetched a page at a time. It owns its transaction. */
public final class OpenResult<T> implements AutoCloseable {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Neo4jConnection.ReadTransaction tx;
    private final Function<Record, T> decode;
    private final ToIntFunction<T> weight;
    private final Receiver receiver = new Receiver();

    // The driver's thread and the reader's share these, under this object's lock.
    private List<T> rows = new ArrayList<>();
    private long bytes;
    private long mostBytes;
    private long awaited;
    private boolean cut;
    private boolean complete;
    private @Nullable Throwable failure;

    private boolean ended;

    public OpenResult(
            Neo4jConnection.ReadTransaction tx,
            String query,
            Map<String, Object> parameters,
            Function<Record, T> decode,
            ToIntFunction<T> weight) {
        this.tx = tx;
        this.decode = decode;
        this.weight = weight;
        try {
            Objects.requireNonNull(
                            Mono.from(tx.transaction().run(query, parameters)).block())
                    .records()
                    .subscribe(receiver);
        } catch (RuntimeException e) {
            tx.close();
            throw e;
        }
    }

    /**
     * Waits for up to {@code count} more rows; the page is empty only at the end. Bolt can ask for rows only by count, so
     * if they come to more than {@code maxBytes} the rest is dropped, the page is cut, and this result is of no more use.
     */
    public Neo4jConnection.ResultPage<T> next(int count, long maxBytes) {
        return next(count, maxBytes, unused -> {});
    }

    /** The same, with what to ask the same cluster member if the page is empty. */
    public Neo4jConnection.ResultPage<T> next(
            int count, long maxBytes, Consumer<Neo4jConnection.ReadTransaction> ifEmpty) {
        long more;
        synchronized (this) {
            mostBytes = maxBytes;
            more = rows.isEmpty() && awaited == 0 ? count : 0;
            awaited += more;
        }
        if (more > 0) {
            receiver.request(more);
        }
        Neo4jConnection.ResultPage<T> page = await();
        if (page.rows().isEmpty()) {
            ifEmpty.accept(tx);
        }
        if (ended) {
            tx.commit();
        }
        return page;
    }

    /** Whether the last page was the result's last, after which the transaction was committed. */
    public boolean hasEnded() {
        return ended;
    }

    private synchronized Neo4jConnection.ResultPage<T> await() {
        long began = System.nanoTime();
        try {
            while (!complete
                    && !cut
                    && failure == null
                    && (rows.isEmpty() || (awaited > 0 && System.nanoTime() - began < PATIENCE_NANOS))) {
                TimeUnit.NANOSECONDS.timedWait(this, PATIENCE_NANOS);
            }
        } catch (InterruptedException e) {
            throw Waits.interrupted();
        }
        if (failure != null && rows.isEmpty()) {
            throw Exceptions.propagate(failure);
        }
        Neo4jConnection.ResultPage<T> page = new Neo4jConnection.ResultPage<>(rows, bytes, cut);
        rows = new ArrayList<>();
        bytes = 0;
        ended = complete && !cut;
        return page;
    }

    @Override
    public void close() {
        receiver.cancel();
        tx.close();
    }

    private final class Receiver extends BaseSubscriber<Record> {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            // By default it would ask for every row at once.
        }

        @Override
        protected void hookOnNext(Record record) {
            synchronized (OpenResult.this) {
                cut |= bytes >= mostBytes;
                if (!cut) {
                    T row = decode.apply(record);
                    rows.add(row);
                    bytes += weight.applyAsInt(row);
                }
                if (--awaited == 0 || cut) {
                    OpenResult.this.notifyAll();
                }
            }
        }

        @Override
        protected void hookOnComplete() {
            synchronized (OpenResult.this) {
                complete = true;
                OpenResult.this.notifyAll();
            }
        }

        @Override
        protected void hookOnError(Throwable error) {
            synchronized (OpenResult.this) {
                failure = error;
                OpenResult.this.notifyAll();
            }
        }
    }
}
