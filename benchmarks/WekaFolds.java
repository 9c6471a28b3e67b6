// Cross-validates Weka's JRip and J48, with their defaults, on folds that benchmarks/weka.py chooses.
// Each input line is an ARFF path, a tab, and one digit a row: its fold.
// Each output line has JRip's accuracy, rules and conditions, then J48's accuracy and leaves.

import java.io.*;
import weka.classifiers.Classifier;
import weka.classifiers.rules.JRip;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class WekaFolds {
    public static void main(String[] args) throws Exception {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
        for (String job; (job = jobs.readLine()) != null; ) {
            String[] parts = job.split("\t");
            Instances data = new Instances(new BufferedReader(new FileReader(parts[0])));
            data.setClassIndex(data.numAttributes() - 1);
            double ripRight = 0, rules = 0, conditions = 0, treeRight = 0, leaves = 0;
            for (char fold = '0'; fold <= '9'; fold++) {
                Instances train = new Instances(data, 0), test = new Instances(data, 0);
                for (int row = 0; row < data.numInstances(); row++) {
                    (parts[1].charAt(row) == fold ? test : train).add(data.instance(row));
                }
                JRip rip = new JRip();
                J48 tree = new J48();
                ripRight += right(rip, train, test);
                treeRight += right(tree, train, test);
                rules += rip.getRuleset().size();
                leaves += tree.measureNumLeaves();
                for (Object rule : rip.getRuleset().toArray()) {
                    conditions += ((weka.classifiers.rules.Rule) rule).size();
                }
            }
            double rows = data.numInstances();
            System.out.println(ripRight / rows + " " + rules / 10 + " " + conditions / 10 + " " + treeRight / rows + " " + leaves / 10);
        }
    }

    static int right(Classifier learner, Instances train, Instances test) throws Exception {
        learner.buildClassifier(train);
        int right = 0;
        for (int row = 0; row < test.numInstances(); row++) {
            right += learner.classifyInstance(test.instance(row)) == test.instance(row).classValue() ? 1 : 0;
        }
        return right;
    }
}
