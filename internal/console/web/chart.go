package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

// chart is drawn in hundredths of its width and height, so that it stretches while its labels do not.
type chart struct {
	Title, Total, Note string
	// Tone is the class that colours it.
	Tone string
	// Bars or Line is the path of the values. Dots has those that a line would hardly show, since they are alone.
	Bars, Line, Dots string
	Levels, Times    []tick
	Columns          []column
	Empty            bool
}

type tick struct{ At, Label string }

// column is one step, with what hovering over it shows.
type column struct{ X, Width, Time, Value string }

// series is what a chart is made from. A value that is NaN is a gap.
type series struct {
	times  []time.Time
	values []float64
	// The layouts are for times on the axis, and on hover.
	axisLayout, fullLayout string
	axis, full             func(float64) string
}

func (s series) isGap(i int) bool { return i < 0 || i >= len(s.values) || math.IsNaN(s.values[i]) }

func (c chart) draw(s series, asLine bool) chart {
	peak := 0.0
	for _, value := range s.values {
		if value > peak {
			peak = value
		}
	}
	top, width := ceiling(peak), 100/float64(len(s.values))
	c.Empty = peak == 0
	c.Levels = []tick{{"0%", s.axis(top)}, {"50%", s.axis(top / 2)}, {"100%", "0"}}
	var path strings.Builder
	for i, value := range s.values {
		x, y, shown := float64(i)*width, 100-100*value/top, "no calls"
		if !s.isGap(i) {
			shown = s.full(value)
		}
		c.Columns = append(c.Columns, column{percent(x), percent(width), s.times[i].UTC().Format(s.fullLayout), shown})
		switch {
		case s.isGap(i):
		case asLine && s.isGap(i-1) && s.isGap(i+1):
			c.Dots += fmt.Sprintf("M%.2f %.2fh0", x+width/2, y)
		case asLine && s.isGap(i-1):
			fmt.Fprintf(&path, "M%.2f %.2f", x+width/2, y)
		case asLine:
			fmt.Fprintf(&path, "L%.2f %.2f", x+width/2, y)
		case value > 0:
			fmt.Fprintf(&path, "M%.2f 100V%.2fh%.2fV100z", x+width*0.14, min(y, 98.5), width*0.72)
		}
	}
	if asLine {
		c.Line = path.String()
	} else {
		c.Bars = path.String()
	}
	every := max((len(s.times)+3)/4, 1)
	for i := every / 2; i < len(s.times); i += every {
		c.Times = append(c.Times, tick{percent((float64(i) + 0.5) * width), s.times[i].UTC().Format(s.axisLayout)})
	}
	return c
}

// ceiling is a round number, no less than peak, whose half is round too.
func ceiling(peak float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(max(peak, 2))))
	for _, factor := range []float64{1, 2, 4, 6, 8} {
		if factor*magnitude >= max(peak, 2) {
			return factor * magnitude
		}
	}
	return 10 * magnitude
}

func trafficCharts(traffic manage.Traffic) []chart {
	calls := series{axisLayout: "15:04", fullLayout: "2 Jan 15:04 UTC", axis: compact, full: decimal}
	if time.Duration(traffic.StepSeconds*len(traffic.Points))*time.Second > 48*time.Hour {
		calls.axisLayout = "2 Jan"
	}
	for _, point := range traffic.Points {
		calls.times = append(calls.times, point.Time)
	}
	failed, latency := calls, calls
	latency.axis, latency.full = millis, millis
	var allCalls, allErrors, allMillis float64
	for _, point := range traffic.Points {
		n, mean := float64(point.Calls), point.LatencyMS
		allCalls, allErrors, allMillis = allCalls+n, allErrors+float64(point.Errors), allMillis+n*mean
		if n == 0 {
			mean = math.NaN()
		}
		calls.values, failed.values, latency.values = append(calls.values, n), append(failed.values, float64(point.Errors)), append(latency.values, mean)
	}
	share, mean := "", "–"
	if allCalls > 0 {
		share, mean = percent(100*allErrors/allCalls)+" of calls", millis(allMillis/allCalls)
	}
	return []chart{
		chart{Title: "Calls", Total: decimal(allCalls), Tone: "calls"}.draw(calls, false),
		chart{Title: "Errors", Total: decimal(allErrors), Note: share, Tone: "errors"}.draw(failed, false),
		chart{Title: "Mean latency", Total: mean, Tone: "latency"}.draw(latency, true),
	}
}

// dailyCharts draws a month from rows that have a day.
func dailyCharts(rows []manage.UsageRow, month manage.Period) []chart {
	days := map[string][]manage.UsageRow{}
	for _, row := range rows {
		days[row.Day] = append(days[row.Day], row)
	}
	calls := series{axisLayout: "2 Jan", fullLayout: "2 Jan", axis: compact, full: decimal}
	compute := calls
	for day := month.Since; day.Before(month.Until); day = day.AddDate(0, 0, 1) {
		used := total(days[day.Format(time.DateOnly)])
		calls.times, calls.values = append(calls.times, day), append(calls.values, float64(used.Calls))
		compute.times, compute.values = calls.times, append(compute.values, used.GiBSeconds)
	}
	all := total(rows)
	return []chart{
		chart{Title: "Calls", Total: count(all.Calls), Tone: "calls"}.draw(calls, false),
		chart{Title: "Compute", Total: decimal(all.GiBSeconds), Note: "GiB-seconds", Tone: "latency"}.draw(compute, false),
	}
}

// sparkline is one function's calls, small enough for a row.
type sparkline struct {
	Line          string
	Calls, Errors int64
}

func sparklineOf(traffic manage.Traffic, function string) sparkline {
	var points []manage.Point
	for _, each := range traffic.Functions {
		if each.Function == function {
			points = each.Points
		}
	}
	spark, peak := sparkline{Line: "M0 100H100"}, int64(0)
	for _, point := range points {
		spark.Calls, spark.Errors, peak = spark.Calls+point.Calls, spark.Errors+point.Errors, max(peak, point.Calls)
	}
	if peak == 0 || len(points) < 2 {
		return spark
	}
	corners := make([]string, len(points))
	for i, point := range points {
		corners[i] = fmt.Sprintf("%.1f %d", 100*float64(i)/float64(len(points)-1), 100-100*point.Calls/peak)
	}
	spark.Line = "M" + strings.Join(corners, "L")
	return spark
}
