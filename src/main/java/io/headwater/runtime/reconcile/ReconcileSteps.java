package io.headwater.runtime.reconcile;

import io.headwater.record.Status;
import io.headwater.runtime.emit.Acknowledgements;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which a reconciliation waits. Each goes on with its next step on the poll thread, but only while all
 * targets are current.
 */
final class ReconcileSteps {

    private record AwaitedBarrier(Acknowledgements.Barrier barrier, Consumer<RecordMetadata> then) {}

    private final List<ReconcileTarget> targets;
    private final List<ReconciledSplit> splits;
    private final RecordEmitter emitter;
    private final BackgroundExecutor background;
    private final WakeupClock.Wakeup wakeup;
    private @Nullable AwaitedBarrier awaited;
    private boolean ended;

    /** @param wakeup calls {@link #advance} */
    ReconcileSteps(
            List<ReconcileTarget> targets,
            RecordEmitter emitter,
            BackgroundExecutor background,
            WakeupClock.Wakeup wakeup) {
        this.targets = targets;
        this.splits = targets.stream().map(ReconcileTarget::split).distinct().toList();
        this.emitter = emitter;
        this.background = background;
        this.wakeup = wakeup;
    }

    boolean isActive() {
        ended |= !targets.stream().allMatch(ReconcileTarget::isCurrent);
        return !ended;
    }

    void end() {
        ended = true;
        wakeup.wake();
    }

    long now() {
        return wakeup.now();
    }

    /** If not, {@link #advance} is called at that time. */
    boolean isDue(long millis) {
        return wakeup.isDue(millis);
    }

    <T> void inBackground(Supplier<T> work, Consumer<T> then) {
        background.run(
                work,
                result -> resume(() -> then.accept(result)),
                failure -> resume(() -> {
                    throw failure;
                }));
    }

    /** Waits until all that the splits have queued has become records. */
    void afterEmitted(Runnable then) {
        afterEach((split, arrived) -> split.tracker.whenEmitted(arrived), then);
    }

    /** Waits until each split has sent every change that was made before now. */
    void afterStreamsCatchUp(Runnable then) {
        afterEach((split, arrived) -> split.stream.whenCaughtUp(arrived), then);
    }

    /** Sends a status record, and waits until it and all that the splits have queued are in Kafka. */
    void afterBarrier(Status status, Consumer<RecordMetadata> then) {
        afterEmitted(() -> awaited = new AwaitedBarrier(emitter.barrier(status), then));
    }

    void advance() {
        AwaitedBarrier wait = awaited;
        RecordMetadata written = wait == null ? null : wait.barrier.passedAt();
        if (wait != null && written != null) {
            awaited = null;
            resume(() -> wait.then.accept(written));
        } else if (wait != null) {
            wakeup.wakeSoon();
        }
    }

    private void afterEach(BiConsumer<ReconciledSplit, Runnable> wait, Runnable then) {
        int[] left = {splits.size()};
        splits.forEach(split -> wait.accept(split, () -> {
            if (--left[0] == 0) {
                resume(then);
            }
        }));
    }

    private void resume(Runnable step) {
        if (isActive()) {
            step.run();
        }
        wakeup.wake();
    }
}
