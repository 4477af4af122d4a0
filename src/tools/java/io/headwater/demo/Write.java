package io.headwater.demo;

/**
 * A write that a record should report.
 *
 * @param name what {@link Scene#writesIn} calls it
 * @param skippable whether a later write to the row may take its place, as in a feed that holds only latest versions
 */
record Write(String row, String name, boolean skippable) {
    static Write logged(String row, String name) {
        return new Write(row, name, false);
    }

    static Write skippable(String row, String name) {
        return new Write(row, name, true);
    }
}
