package io.headwater.benchmark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** CPU per event as bars, in two columns of panels that each have a scale of their own. */
final class Chart {
    private static final int PANEL_WIDTH = 440;
    private static final int LABEL_WIDTH = 160;
    private static final int LONGEST_BAR = 220;
    private static final int ROW = 22;

    private final Figures figures;
    private final List<String> marks = new ArrayList<>();

    private Chart(Figures figures) {
        this.figures = figures;
    }

    static String svg(Figures figures) {
        Chart chart = new Chart(figures);
        int left = chart.column(0, List.of(MongoDbRuns.streamOf(Shape.ORDINARY), WorkerRuns.WORKER));
        int right = chart.column(PANEL_WIDTH, List.of(MongoDbRuns.SNAPSHOT, StandInRuns.COSMOS, StandInRuns.NEO4J));
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
                <title>CPU per event</title>
                <rect width="100%%" height="100%%" rx="6" fill="#fff"/>
                <text x="20" y="32" font-size="17" font-weight="bold">CPU per event in µs: shorter is better</text>
                %3$s</svg>
                """.formatted(2 * PANEL_WIDTH, Math.max(left, right), String.join("\n", chart.marks));
    }

    private int column(int x, List<String> works) {
        int y = 66;
        for (String work : works) {
            y = panel(x, y, work);
        }
        return y - 20;
    }

    private int panel(int x, int top, String work) {
        List<Contender> measured = Arrays.stream(Contender.values())
                .filter(contender -> !Double.isNaN(cpu(work, contender)))
                .toList();
        if (measured.isEmpty()) {
            return top;
        }
        double most = measured.stream()
                .mapToDouble(contender -> cpu(work, contender))
                .max()
                .orElseThrow();
        marks.add("<text x='%d' y='%d' font-weight='bold'>%s</text>".formatted(x + 20, top, work));
        int y = top;
        for (Contender contender : measured) {
            y += ROW;
            long width = Math.round(LONGEST_BAR * cpu(work, contender) / most);
            String colour = Contender.OURS.contains(contender)
                    ? "#0b7285"
                    : contender == Contender.BARE ? "#ced4da" : "#868e96";
            int bar = x + 20 + LABEL_WIDTH;
            marks.add("<text x='%d' y='%d'>%s</text>".formatted(x + 20, y, contender.label));
            marks.add("<rect x='%d' y='%d' width='%d' height='16' fill='%s'/>".formatted(bar, y - 13, width, colour));
            marks.add(
                    "<text x='%d' y='%d'>%s</text>".formatted(bar + width + 6, y, Figures.text(cpu(work, contender))));
        }
        return y + 40;
    }

    private double cpu(String work, Contender contender) {
        return figures.get(Figures.CPU, work, contender.label).median();
    }
}
