package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A comparison that a crash interrupts, on a database that cannot look rows up: a row that it loses is deleted. */
class ResumedComparisonTest {
    private static final int ROWS = 900;

    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;
    private final String tmpdir = System.getProperty("java.io.tmpdir");

    @TempDir
    Path disk;

    @BeforeEach
    void crashInTheLastThird() {
        System.setProperty("java.io.tmpdir", disk.toString());
        shop.fill("a", ROWS);
        worker.run("reconcile.interval=1000h");
        shop.rows(Shop.table("a")).keySet().removeAll(List.of(5L, ROWS - 5L));
        worker.forgetInOffset("compared");
        shop.rowsRead = 0;
        worker.runUntil(record -> shop.rowsRead > ROWS * 2 / 3);
        assertThat(worker.operations()).isEmpty();
        shop.rowsRead = 0;
    }

    @AfterEach
    void restoreTmpdir() {
        System.setProperty("java.io.tmpdir", tmpdir);
    }

    @Test
    void itGoesOnAndDeletesTheStaleRowsOfBothParts() throws IOException {
        shop.put("a", -1, "behind the scan");
        worker.runUntil(record -> worker.operations().contains("t.db.a c"));
        worker.run();

        assertThat(shop.rowsRead).isLessThan(ROWS / 2);
        assertOnlyTheStaleRowsWentAndNoFileIsLeft();
    }

    @Test
    void afterItsScanItScansNoMore() throws IOException {
        worker.runUntil(record -> !worker.operations().isEmpty());
        shop.rowsRead = 0;
        worker.run();

        assertThat(shop.rowsRead).isZero();
        assertThat(worker.latest("t.db.a")).hasSize(ROWS - 2);
        assertThat(files()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "torn", "damaged", "headless"})
    void whatItsFileHasLostIsScannedAgain(String fault) throws IOException {
        Path file = files().get(0);
        byte[] bytes = Files.readAllBytes(file);
        switch (fault) {
            case "missing" -> Files.delete(file);
            case "torn" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
            case "headless" -> Files.write(file, Arrays.copyOfRange(bytes, bytes.length / 2, bytes.length));
            default -> {
                bytes[bytes.length / 2] ^= 1;
                Files.write(file, bytes);
            }
        }
        worker.run();

        assertThat(shop.rowsRead).isGreaterThan(ROWS / 2);
        assertOnlyTheStaleRowsWentAndNoFileIsLeft();
    }

    @Test
    void itRemovesAFileThatADeletedConnectorLeftLongAgo() throws IOException {
        Path abandoned = Files.move(files().get(0), disk.resolve("headwater-scan-1"));
        Path inUse = Files.createFile(disk.resolve("headwater-scan-2"));
        Path strangers = Files.createFile(disk.resolve("other"));
        for (Path old : List.of(abandoned, strangers)) {
            Files.setLastModifiedTime(old, FileTime.fromMillis(0));
        }
        worker.run();
        assertThat(files()).containsExactlyInAnyOrder(inUse, strangers);
    }

    private void assertOnlyTheStaleRowsWentAndNoFileIsLeft() throws IOException {
        assertThat(worker.operations()).containsExactly("t.db.a d", "t.db.a tombstone", "t.db.a d", "t.db.a tombstone");
        assertThat(worker.replay("t.db.a"))
                .containsExactlyInAnyOrderElementsOf(shop.rows(Shop.table("a")).values());
        assertThat(files()).isEmpty();
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(disk)) {
            return files.toList();
        }
    }
}
