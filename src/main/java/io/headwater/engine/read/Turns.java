package io.headwater.engine.read;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A line of splits that wait for something scarce. They are served in order, and only while there is some to be had. */
final class Turns {
    private final Set<Agenda.Alarm> waiting = new LinkedHashSet<>();
    private final BooleanSupplier available;
    private final Agenda.Alarm alarm;
    private Agenda.@Nullable Alarm served;

    Turns(Agenda agenda, BooleanSupplier available) {
        this.available = available;
        this.alarm = agenda.alarm(this::serve);
    }

    /** Whether this split may take some now. If not, it joins the line, and runs again when its turn comes. */
    boolean admits(Agenda.Alarm split, boolean isEligible) {
        if (isEligible && (waiting.isEmpty() || split.equals(served)) && available.getAsBoolean()) {
            return true;
        }
        if (waiting.add(split) && served == null) {
            alarm.ring();
        }
        return false;
    }

    /** Rung when some may have become available. */
    Agenda.Alarm alarm() {
        return alarm;
    }

    private void serve() {
        for (int left = waiting.size(); left > 0 && available.getAsBoolean(); left--) {
            Agenda.Alarm next = waiting.iterator().next();
            waiting.remove(next);
            served = next;
            next.runNow();
            served = null;
        }
    }
}
