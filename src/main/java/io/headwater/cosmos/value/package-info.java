/** Items as rows, and their partition keys. */
package io.headwater.cosmos.value;
