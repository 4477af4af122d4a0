package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.record.config.RecordConfig;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            topic.prefix=my shop          | letters, digits
            topic.prefix=                 | letters, digits
            topic.template=${schema}      | The placeholders are
            topic.template=a/${table}     | letters, digits
            fields.exclude=a..b           | is not a path
            fields.exclude=:a             | is not a path
            fields.exclude=`a             | no partner
            fields.exclude=ssn*           | only for whole names
            fields.exclude=phones[0]      | passes through lists
            fields.mask=ssn:sha           | is not a mask
            fields.mask=people:ssn        | is not a mask
            schema.types=price            | price:decimal(2)
            schema.types=price:decimal    | digits after the point
            schema.types=price:money      | is not a type
            schema.types=a.*:int64        | use map
            schema.types=**.a:int64       | use map
            fields.exclude=**ssn          | only for whole names
            record.max.bytes=1            | at least 1024
            """)
    void aSettingThatCannotBeReadSaysWhy(String setting, String message) {
        assertThatThrownBy(() -> settings(setting))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            record.format=JSON                                          | record.format      | Add value.converter
            value.converter=ByteArrayConverter                          | record.format      | cannot write typed
            key.converter=ByteArrayConverter                            | record.format      | Keys are Structs
            record.format=json;schema.types=a:json                      | schema.types       | has no schema
            record.shape=row;updates=changes                            | record.shape       | no place
            record.shape=row;updates=both                               | record.shape       | no place
            record.shape=row;on.drop=truncate                           | record.shape       | dropped
            record.shape=row;key.fields=a                               | key.fields         | tombstone
            key.unique=true                                             | key.unique         | describes key.fields
            key.fields=a.*                                              | key.fields         | without *
            fields.exclude=_id                                          | fields.exclude     | would alter _id
            key.fields=**.a                                             | key.fields         | without *
            fields.include=**.a                                         | fields.include     | Write out the paths
            fields.exclude=**._id                                       | fields.exclude     | would alter _id
            fields.exclude=**.b;key.fields=a.b                          | fields.exclude     | would alter a.b
            fields.exclude=*                                            | fields.exclude     | would alter _id
            fields.mask=orders:_id.day:constant                         | fields.mask        | would alter _id
            fields.exclude=a;key.fields=a.b                             | fields.exclude     | would alter a.b
            fields.mask=a:hash                                          | fields.mask.secret | guessing
            record.max.bytes=2000000;errors.tolerance=ALL | record.max.bytes | would refuse
            record.max.bytes=5000;producer.override.max.request.size=4096 | record.max.bytes | would refuse
            """)
    void settingsThatCannotGoTogetherAreRefusedOnTheirKey(String settings, String key, String message) {
        assertThat(settings(settings).problems()).singleElement().satisfies(problem -> {
            assertThat(problem.setting()).isEqualTo(key);
            assertThat(problem.message()).contains(message);
        });
    }

    private static RecordConfig settings(String settings) {
        return new RecordConfig(ConnectorConfigs.parse(
                new Documents(false), Recorder.settings(("topic.prefix=p;" + settings).split(";"))));
    }
}
