package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import io.headwater.spi.Split;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.SharedTables;
import io.headwater.spi.optional.TableScope;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The {@link Model} as a kind of database. Its splits are either one for all tables, or key ranges that divide. */
public record ModelType(Model model, Random random, boolean divides, Runnable meanwhile) implements DatabaseType {
    public static final String TABLES = "model.tables";

    private static final Dialect DIALECT = new Dialect(
            "model",
            List.of("id"),
            List.of(),
            List.of(
                    new Dialect.SourceField("lsn", Dialect.Type.INTEGER),
                    new Dialect.SourceField("scanned", Dialect.Type.INTEGER)),
            false);

    @Override
    public Dialect dialect() {
        return DIALECT;
    }

    @Override
    public void define(ConfigDef settings) {
        settings.define(TABLES, ConfigDef.Type.STRING, Importance.HIGH, "The captured tables' letters.");
    }

    @Override
    public SourceException classify(RuntimeException error) {
        throw error;
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        String letters = settings.text(TABLES);
        class ModelDatabase implements Database, TableScope, SharedTables {
            @Override
            public List<Split> splits() {
                return divides
                        ? tables().stream()
                                .map(table -> new Split(table.name() + ":0:" + Model.KEYS, table))
                                .toList()
                        : List.of(new Split(":0:" + Model.KEYS, null));
            }

            @Override
            public List<Table> tables() {
                return Model.TABLES.stream()
                        .filter(table -> covers(letters, table))
                        .toList();
            }

            @Override
            public boolean owns(String split, Table table) {
                return split.startsWith(":") || split.startsWith(table.name());
            }

            @Override
            public SplitSource open(String split) {
                Predicate<Table> captures = table -> covers(letters, table) && owns(split, table);
                boolean sendsChanges = settings.updates() == HeadwaterConfig.Updates.CHANGES;
                return model.scenario.looksUp()
                        ? new ModelSource.WithLookup(ModelType.this, split, captures, sendsChanges)
                        : new ModelSource(ModelType.this, split, captures, sendsChanges);
            }

            @Override
            public RowOwners rowOwners(Table table, List<String> splits) {
                return new KeyRanges(splits);
            }

            @Override
            public String scope() {
                return letters;
            }

            @Override
            public boolean covers(String scope, Table table) {
                return scope.contains(table.name());
            }

            @Override
            public void close() {}
        }
        return new ModelDatabase();
    }

    /** A split's id ends in its range of ids. */
    private record KeyRanges(List<String> splits) implements SharedTables.RowOwners {
        @Override
        public String splitOf(Identity row) {
            return ownerOf(Model.idOf(row.parts().get(0)));
        }

        @Override
        public boolean ownAll() {
            return IntStream.range(0, Model.KEYS).allMatch(id -> ownerOf(id) != null);
        }

        private String ownerOf(int id) {
            for (String split : splits) {
                String[] parts = split.split(":", 3);
                int end = Integer.parseInt(parts[2]);
                if (id >= Integer.parseInt(parts[1]) && (id < end || end == Model.KEYS)) {
                    return split;
                }
            }
            return null;
        }
    }
}
