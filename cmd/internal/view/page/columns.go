package page

import "encoding/json"

// columns are rows that are written as one array for each field, since the names of
// fields would be most of a long table. No field of a Row may be omitted.
type columns[Row any] []Row

func (rows columns[Row]) MarshalJSON() ([]byte, error) {
	byField := map[string][]json.RawMessage{}
	for i := range rows {
		var fields map[string]json.RawMessage
		encoded, err := json.Marshal(&rows[i])
		if err == nil {
			err = json.Unmarshal(encoded, &fields)
		}
		if err != nil {
			return nil, err
		}
		for name, value := range fields {
			byField[name] = append(byField[name], value)
		}
	}
	return json.Marshal(byField)
}
