package io.headwater.benchmark;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** One figure, as each run gave it. Empty where it was not measured. */
record Sample(List<Double> runs) {
    static final Sample NONE = new Sample(List.of());

    /** Ratios are taken within each run. */
    Sample over(Sample other) {
        return with(other, (a, b) -> a / b);
    }

    Sample with(Sample other, DoubleBinaryOperator operator) {
        return new Sample(IntStream.range(0, Math.min(runs.size(), other.runs.size()))
                .mapToObj(run -> operator.applyAsDouble(runs.get(run), other.runs.get(run)))
                .toList());
    }

    Sample least(Sample other) {
        return with(other, Math::min);
    }

    double median() {
        return runs.isEmpty() ? Double.NaN : runs.stream().sorted().toList().get(runs.size() / 2);
    }

    /** The median, and the range if there were several runs. */
    String text() {
        List<String> sorted = runs.stream().sorted().map(Figures::text).toList();
        String range = runs.size() < 2 ? "" : " (" + sorted.get(0) + "–" + sorted.get(runs.size() - 1) + ")";
        return Figures.text(median()) + range;
    }
}
