# shellcheck shell=bash
# What the commands in this folder share. They set $main and $options, and source it.
plugin=$(dirname "$(dirname "$(readlink -f "$0")")")

if [[ ! -d $plugin/lib ]]; then
  echo "There is no lib folder in $plugin. Run the bin/$(basename "$0") that is in the unpacked zip." >&2
  exit 2
fi

# A plugin must not bundle Kafka's own jars, so they come from an installation: Apache's layout, or Confluent's.
kafka=
for folder in ${KAFKA_HOME:+"$KAFKA_HOME/libs" "$KAFKA_HOME/share/java/kafka"} /opt/kafka/libs /usr/share/java/kafka; do
  if compgen -G "$folder/connect-json-*.jar" >/dev/null; then
    kafka=$folder
    break
  fi
done
if [[ -z $kafka ]]; then
  echo "Kafka's jars were not found. Set KAFKA_HOME to an installation of Kafka 3.7 or later." >&2
  exit 2
fi

# shellcheck disable=SC2086,SC2154 # $options is a list of options.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx512m -XX:+UseSerialGC -Djava.io.tmpdir="${TMPDIR:-/tmp}" \
  -Dlog4j2.level=OFF $options \
  -cp "$plugin/lib/*:$kafka/*${CLASSPATH:+:$CLASSPATH}" "$main" "$@"
